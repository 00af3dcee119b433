#include "renderer/encode/exr_shim.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfOutputFile.h>
#include <OpenEXRConfig.h>

#include <vector>

namespace
{

class Sink : public Imf::OStream
{
    const exr_writing &writing;
    uint64_t position = 0;

  public:
    explicit Sink(const exr_writing &to) : Imf::OStream("output"), writing(to)
    {
    }

    void write(const char data[], int size) override
    {
        writing.put_bytes(writing.context, position, data, size);
        position += size;
    }
    uint64_t tellp() override
    {
        return position;
    }
    void seekp(uint64_t to) override
    {
        position = to;
    }
};

} // namespace

bool exr_write(const exr_writing *writing)
try {
    Imf::Header header(writing->width, writing->height);
    header.compression() = Imf::ZIP_COMPRESSION;
#if OPENEXR_VERSION_MAJOR >= 3 /* Ubuntu 22.04 has 2.5, whose level is fixed */
    header.zipCompressionLevel() = writing->zip_level;
#endif
    std::vector<float> row(size_t(writing->width) * writing->channels);
    Imf::FrameBuffer rows;
    for (int c = 0; c < writing->channels; c++) {
        const char name[] = {writing->channels == 1 ? 'Y' : "RGBA"[c], 0};
        header.channels().insert(name, Imf::Channel(Imf::FLOAT));
        rows.insert(name, Imf::Slice(Imf::FLOAT, reinterpret_cast<char *>(&row[c]),
                                     writing->channels * sizeof(float), 0));
    }
    Sink sink(*writing);
    Imf::OutputFile file(sink, header, 0);
    file.setFrameBuffer(rows);
    for (int y = 0; y < writing->height; y++) {
        writing->get_row(writing->context, y, row.data());
        file.writePixels(1);
    }
    return true;
} catch (const std::bad_alloc &) {
    return false;
}
