#include "renderer/assets/images/exr_shim.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfVersion.h>

#include <cstdio>
#include <cstring>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace
{

/* Reading a header makes room for whatever size each attribute claims. */
void check_attribute_sizes(exr_reading &reading)
{
    size_t at = 8;
    while (at < reading.size && reading.data[at]) {
        for (int text = 0; text < 2 && at < reading.size; text++) // its name and its type
            at += strnlen(reinterpret_cast<const char *>(reading.data) + at, reading.size - at) + 1;
        uint32_t size = 0;
        for (size_t i = 0; i < 4 && at + i < reading.size; i++)
            size |= uint32_t(reading.data[at + i]) << 8 * i;
        at += 4 + size_t(size);
    }
    reading.is_cut_short = at >= reading.size;
    if (reading.is_cut_short)
        throw std::runtime_error("the header has no end");
}

class Source : public Imf::IStream
{
    exr_reading &reading;
    uint64_t position = 0;

  public:
    explicit Source(exr_reading &from) : Imf::IStream("file"), reading(from)
    {
    }

    bool read(char out[], int count) override
    {
        if (count < 0 || position > reading.size || uint64_t(count) > reading.size - position) {
            reading.is_cut_short = true;
            throw std::runtime_error("the file ends early");
        }
        std::memcpy(out, reading.data + position, count);
        position += count;
        return position < reading.size;
    }
    uint64_t tellg() override
    {
        return position;
    }
    void seekg(uint64_t to) override
    {
        position = to;
    }
};

/* Opening the file would make tables for its rows, before their number has been checked. */
Imf::Header read_header(exr_reading &reading)
{
    enum { MOST_TILE_SIDE = 1 << 14, MOST_CHANNELS = 1024 };
    check_attribute_sizes(reading);
    int version = reading.data[4] | reading.data[5] << 8;
    if (Imf::isNonImage(version))
        throw std::runtime_error("it holds deep data, and only flat images are read");
    Source source(reading);
    source.seekg(8);
    Imf::Header header;
    header.readFrom(source, version);
    header.sanityCheck(Imf::isTiled(version), Imf::isMultiPart(version));
    if (header.hasTileDescription() && (header.tileDescription().xSize > MOST_TILE_SIDE ||
                                        header.tileDescription().ySize > MOST_TILE_SIDE))
        throw std::runtime_error("its tiles are too large");
    int channels = 0;
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel)
        if (++channels > MOST_CHANNELS)
            throw std::runtime_error("it has too many channels");
    return header;
}

/* The names of red, green and blue; or of one grey channel. */
std::vector<std::string> choose_channels(const Imf::ChannelList &channels)
{
    std::set<std::string> layers;
    channels.layers(layers);
    std::vector<std::string> prefixes = {""};
    for (const std::string &layer : layers) // Blender calls the finished picture Combined
        prefixes.insert(layer.find("Combined") == layer.npos ? prefixes.end() : ++prefixes.begin(),
                        layer + ".");
    for (const std::string &prefix : prefixes) {
        for (const char *letters : {"RGB", "rgb"})
            if (channels.findChannel(prefix + letters[0]) &&
                channels.findChannel(prefix + letters[1]))
                return {prefix + letters[0], prefix + letters[1], prefix + letters[2]};
        if (channels.findChannel(prefix + "Y"))
            return {prefix + "Y"};
    }
    auto first = channels.begin();
    if (first != channels.end() && ++channels.begin() == channels.end())
        return {first.name()};
    throw std::runtime_error("it has no channels R, G and B, or Y");
}

void read_channels(exr_reading &reading, const Imf::Header &header)
{
    std::vector<std::string> names = choose_channels(header.channels());
    const Imath::Box2i &window = header.dataWindow();
    Imf::FrameBuffer pixels;
    for (size_t c = 0; c < names.size(); c++)
        pixels.insert(names[c],
                      Imf::Slice::Make(Imf::FLOAT, reading.rgb + c, window, 3 * sizeof(float),
                                       3 * sizeof(float) * reading.width));
    Source source(reading);
    Imf::InputFile file(source, 0);
    file.setFrameBuffer(pixels);
    file.readPixels(window.min.y, window.max.y);
    float *pixel = reading.rgb, *end = pixel + size_t(3) * reading.width * reading.height;
    for (; names.size() == 1 && pixel < end; pixel += 3)
        pixel[1] = pixel[2] = pixel[0];
}

/* Only this interface rebuilds colours from Y, RY and BY. It is limited to half floats. */
void read_luminance_and_chroma(exr_reading &reading, const Imath::Box2i &window)
{
    Source source(reading);
    Imf::RgbaInputFile file(source, 0);
    std::vector<Imf::Rgba> pixels(size_t(reading.width) * reading.height);
    file.setFrameBuffer(Imf::ComputeBasePointer(pixels.data(), window), 1, reading.width);
    file.readPixels(window.min.y, window.max.y);
    float *out = reading.rgb;
    for (const Imf::Rgba &pixel : pixels)
        for (float value : {pixel.r, pixel.g, pixel.b})
            *out++ = value;
}

} // namespace

bool exr_read(exr_reading *reading)
try {
    Imf::staticInitialize();
    Imf::Header header = read_header(*reading);
    reading->width = header.dataWindow().size().x + 1;
    reading->height = header.dataWindow().size().y + 1;
    reading->is_cube_map = Imf::hasEnvmap(header) && Imf::envmap(header) == Imf::ENVMAP_CUBE;
    if (reading->rgb && header.channels().findChannel("RY"))
        read_luminance_and_chroma(*reading, header.dataWindow());
    else if (reading->rgb)
        read_channels(*reading, header);
    return true;
} catch (const std::exception &failure) {
    std::snprintf(reading->cause, sizeof reading->cause, "%s", failure.what());
    return false;
}
