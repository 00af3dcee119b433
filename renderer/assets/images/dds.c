/* DirectDraw Surface: the first level of its first face. Offsets and numbers are those of
 * Direct3D's DDS_HEADER, DDS_PIXELFORMAT, DDS_HEADER_DXT10 and DXGI_FORMAT. */
#include "base/memory.h"
#include "renderer/assets/images/bcn.h"

#include <limits.h>
#include <math.h>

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

struct layout {
    enum bcn coding; /* none for masked pixels */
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

static uint32_t field(struct bytes file, size_t offset)
{
    return (uint32_t)image_little_endian(file.data + offset, 4);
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

static uint64_t level_bytes(const struct layout *layout, uint64_t width, uint64_t height)
{
    if (!layout->coding)
        return width * height * (layout->bits / 8);
    return (width + 3) / 4 * ((height + 3) / 4) * bcn_block_bytes(layout->coding);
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
                mask ? (uint8_t)lrint(
                           (uint32_t)(image_little_endian(data + i * step, step) & mask) * scale)
                     : absent;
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
    if (layout.coding)
        bcn_decode(out, file.data + start, layout.coding, layout.is_signed);
    else
        decode_masked(out, file.data + start, &layout);
    if (layout.premultiplied)
        image_unpremultiply(out);
    return true;
}

static bool is_dds(struct bytes file)
{
    return image_has_signature(file, 0, "DDS ");
}

const struct image_codec dds_codec = {"DDS", is_dds, read_dds};
