/* DirectDraw Surface: the first level of its first face. Offsets and numbers are those of
 * Direct3D's DDS_HEADER, DDS_PIXELFORMAT, DDS_HEADER_DXT10 and DXGI_FORMAT. */
#include "base/memory.h"
#include "renderer/assets/images/bc7.h"
#include "renderer/assets/images/codec.h"
#include "renderer/assets/images/squish_shim.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum {
    AT_HEIGHT = 12,
    AT_WIDTH = 16,
    AT_FLAGS = 80,
    AT_FOURCC = 84,
    AT_BITS = 88,
    AT_MASKS = 92,
    HEADER_BYTES = 128,
    AT_DXGI_FORMAT = 128,
    DX10_HEADER_BYTES = 148,
};

enum { HAS_ALPHA = 0x1 | 0x2, HAS_FOURCC = 0x4, HAS_RGB = 0x40, HAS_LUMINANCE = 0x20000 };

enum coding { MASKED, BC1, BC2, BC3, BC4, BC5, BC7 };

struct layout {
    enum coding coding;
    bool is_signed, premultiplied;
    unsigned bits;     /* of a masked pixel */
    uint32_t masks[4]; /* red, green, blue, alpha */
};

static const struct {
    const char *fourcc;
    uint32_t first_dxgi, last_dxgi; /* typeless, plain and sRGB are stored alike */
    struct layout layout;
} formats[] = {
    {"DXT1", 70, 72, {.coding = BC1}},
    {"DXT2", 0, 0, {BC2, .premultiplied = true}},
    {"DXT3", 73, 75, {.coding = BC2}},
    {"DXT4", 0, 0, {BC3, .premultiplied = true}},
    {"DXT5", 76, 78, {.coding = BC3}},
    {"ATI1", 79, 80, {.coding = BC4}},
    {"BC4U", 0, 0, {.coding = BC4}},
    {"BC4S", 81, 81, {BC4, .is_signed = true}},
    {"ATI2", 82, 83, {.coding = BC5}},
    {"BC5U", 0, 0, {.coding = BC5}},
    {"BC5S", 84, 84, {BC5, .is_signed = true}},
    {NULL, 97, 99, {.coding = BC7}},
    {NULL, 23, 24, {.bits = 32, .masks = {0x3ff, 0xffc00, 0x3ff00000, 0xc0000000}}},
    {NULL, 27, 29, {.bits = 32, .masks = {0xff, 0xff00, 0xff0000, 0xff000000}}},
    {NULL, 56, 56, {.bits = 16, .masks = {0xffff, 0xffff, 0xffff}}},
    {NULL, 60, 61, {.bits = 8, .masks = {0xff, 0xff, 0xff}}},
    {NULL, 85, 85, {.bits = 16, .masks = {0xf800, 0x7e0, 0x1f}}},
    {NULL, 86, 86, {.bits = 16, .masks = {0x7c00, 0x3e0, 0x1f, 0x8000}}},
    {NULL, 87, 87, {.bits = 32, .masks = {0xff0000, 0xff00, 0xff, 0xff000000}}},
    {NULL, 88, 88, {.bits = 32, .masks = {0xff0000, 0xff00, 0xff}}},
    {NULL, 90, 91, {.bits = 32, .masks = {0xff0000, 0xff00, 0xff, 0xff000000}}},
    {NULL, 92, 93, {.bits = 32, .masks = {0xff0000, 0xff00, 0xff}}},
    {NULL, 115, 115, {.bits = 16, .masks = {0xf00, 0xf0, 0xf, 0xf000}}},
};

static uint32_t little_endian(const uint8_t *data, size_t size)
{
    uint32_t value = 0;
    while (size--)
        value = value << 8 | data[size];
    return value;
}

static uint32_t field(struct bytes file, size_t offset)
{
    return little_endian(file.data + offset, 4);
}

/* The header */

static bool has_dx10_header(struct bytes file)
{
    return field(file, AT_FLAGS) & HAS_FOURCC && image_has_signature(file, AT_FOURCC, "DX10");
}

static bool find_named_layout(struct layout *layout, struct bytes file, struct error *err)
{
    uint32_t dxgi = has_dx10_header(file) ? field(file, AT_DXGI_FORMAT) : 0;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (dxgi ? dxgi >= formats[i].first_dxgi && dxgi <= formats[i].last_dxgi
                 : formats[i].fourcc && image_has_signature(file, AT_FOURCC, formats[i].fourcc)) {
            *layout = formats[i].layout;
            return true;
        }
    }
    uint32_t fourcc = field(file, AT_FOURCC);
    if (dxgi || fourcc < 256)
        return FAIL(err, ERROR_UNSUPPORTED, "is a DDS image in %s format %u, which is not read",
                    dxgi ? "DXGI" : "Direct3D", dxgi ? dxgi : fourcc);
    return FAIL(err, ERROR_UNSUPPORTED, "is a DDS image in the format %.4s, which is not read",
                (const char *)file.data + AT_FOURCC);
}

static bool read_layout(struct layout *layout, struct bytes file, struct error *err)
{
    uint32_t flags = field(file, AT_FLAGS);
    if (flags & HAS_FOURCC)
        return find_named_layout(layout, file, err);
    *layout = (struct layout){.bits = field(file, AT_BITS)};
    for (size_t c = 0; c < 3 && flags & (HAS_RGB | HAS_LUMINANCE); c++)
        layout->masks[c] = field(file, AT_MASKS + (flags & HAS_LUMINANCE ? 0 : 4 * c));
    if (flags & HAS_ALPHA)
        layout->masks[3] = field(file, AT_MASKS + 12);
    bool whole_bytes = layout->bits >= 8 && layout->bits <= 32 && layout->bits % 8 == 0;
    return (whole_bytes && (layout->masks[0] || layout->masks[3])) ||
           FAIL(err, ERROR_UNSUPPORTED, "is a DDS image of %u-bit pixels that are not colours",
                layout->bits);
}

static size_t block_bytes(const struct layout *layout)
{
    return layout->coding == BC1 || layout->coding == BC4 ? 8 : 16;
}

static uint64_t level_bytes(const struct layout *layout, uint64_t width, uint64_t height)
{
    if (layout->coding == MASKED)
        return width * height * (layout->bits / 8);
    return (width + 3) / 4 * ((height + 3) / 4) * block_bytes(layout);
}

/* Pixels */

static void decode_masked(struct decoded *out, const uint8_t *data, const struct layout *layout)
{
    size_t count = (size_t)out->width * out->height, step = layout->bits / 8;
    for (int c = 0; c < 4; c++) {
        uint32_t mask = layout->masks[c];
        double scale = mask ? 255.0 / mask : 0;
        uint8_t *sample = (uint8_t *)out->pixels + c, absent = c == 3 ? 255 : 0;
        for (size_t i = 0; i < count; i++)
            sample[4 * i] =
                mask ? (uint8_t)lrint((little_endian(data + i * step, step) & mask) * scale)
                     : absent;
    }
}

/* A channel of BC4 or BC5 is coded like the alpha of DXT5. */
static void decode_channel(uint8_t texels[16][4], int channel, const uint8_t *data, bool is_signed)
{
    uint8_t block[16] = {0}, decoded[16][4];
    memcpy(block, data, 8);
    for (int end = 0; is_signed && end < 2; end++)
        block[end] = (uint8_t)lrint(127.5 + 127.5 * fmax((int8_t)data[end] / 127.0, -1));
    squish_decode_block(decoded, block, 5);
    for (int i = 0; i < 16; i++)
        texels[i][channel] = decoded[i][3];
}

/* BC5 holds normal maps, and leaves the third component to the reader. */
static uint8_t normal_z(const uint8_t texel[4])
{
    double x = texel[0] / 127.5 - 1, y = texel[1] / 127.5 - 1;
    return (uint8_t)lrint(127.5 + 127.5 * sqrt(fmax(0, 1 - x * x - y * y)));
}

static void decode_block(uint8_t texels[16][4], const uint8_t *data, const struct layout *layout)
{
    if (layout->coding == BC7) {
        bc7_decode_block(texels, data);
        return;
    }
    if (layout->coding <= BC3) {
        squish_decode_block(texels, data,
                            layout->coding == BC1   ? 1
                            : layout->coding == BC2 ? 3
                                                    : 5);
        return;
    }
    decode_channel(texels, 0, data, layout->is_signed);
    if (layout->coding == BC5)
        decode_channel(texels, 1, data + 8, layout->is_signed);
    for (int i = 0; i < 16; i++) {
        if (layout->coding == BC5)
            texels[i][2] = normal_z(texels[i]);
        else
            texels[i][1] = texels[i][2] = texels[i][0];
        texels[i][3] = 255;
    }
}

static void decode_blocks(struct decoded *out, const uint8_t *data, const struct layout *layout)
{
    size_t width = out->width, height = out->height;
    for (size_t top = 0; top < height; top += 4) {
        for (size_t left = 0; left < width; left += 4, data += block_bytes(layout)) {
            uint8_t texels[16][4];
            decode_block(texels, data, layout);
            size_t columns = width - left < 4 ? width - left : 4;
            for (size_t row = 0; row < 4 && top + row < height; row++)
                memcpy((uint8_t *)out->pixels + 4 * ((top + row) * width + left),
                       (uint8_t *)texels + 16 * row, 4 * columns);
        }
    }
}

static bool read_dds(struct decoded *out, struct bytes file, enum codec_task task,
                     struct error *err)
{
    size_t start =
        file.size >= HEADER_BYTES && has_dx10_header(file) ? DX10_HEADER_BYTES : HEADER_BYTES;
    if (file.size < start)
        return FAIL(err, ERROR_BAD_ASSET, "the DDS image is cut short");
    struct layout layout;
    if (!read_layout(&layout, file, err))
        return false;
    uint32_t width = field(file, AT_WIDTH), height = field(file, AT_HEIGHT);
    if (width > INT_MAX || height > INT_MAX ||
        level_bytes(&layout, width, height) > file.size - start)
        return FAIL(err, ERROR_BAD_ASSET, "the DDS image is cut short");
    out->width = (int)width;
    out->height = (int)height;
    if (task == CODEC_MEASURE)
        return true;
    out->pixels = image_allocate(out->width, out->height, 4);
    (layout.coding == MASKED ? decode_masked : decode_blocks)(out, file.data + start, &layout);
    if (layout.premultiplied)
        image_unpremultiply(out);
    return true;
}

static bool is_dds(struct bytes file)
{
    return image_has_signature(file, 0, "DDS ");
}

const struct image_codec dds_codec = {"DDS", is_dds, read_dds};
