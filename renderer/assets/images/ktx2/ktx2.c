/* KTX2: chooses the decoder of a file's levels, and brings their texels to RGBA from the top left.
 * Neither Debian nor conda-forge packages a library for it. */
#include "renderer/assets/images/ktx2/container.h"
#include "renderer/assets/images/ktx2/etc1s.h"
#include "renderer/assets/images/ktx2/uastc.h"
#include "renderer/assets/images/ktx2/vulkan.h"

#include <stdlib.h>
#include <string.h>

enum { ETC1S_GREEN = 4, UASTC_RRRG = 5, UASTC_RG = 6 };

struct reader {
    struct ktx2 ktx;
    struct etc1s *etc1s;                /* or NULL */
    const struct vulkan_format *vulkan; /* or NULL; with neither, it is UASTC */
    struct buffer inflated;
};

static bool choose_decoder(struct reader *reader, struct error *err)
{
    const struct ktx2 *ktx = &reader->ktx;
    bool is_etc1s = !ktx->vk_format && ktx->model == KTX2_MODEL_ETC1S;
    if (ktx->vk_format && !(reader->vulkan = vulkan_find_format(ktx->vk_format)))
        return FAIL(err, ERROR_UNSUPPORTED,
                    "is a KTX2 image in Vulkan format %u, which is not read; ETC1S and UASTC are",
                    ktx->vk_format);
    if (!ktx->vk_format && !is_etc1s && ktx->model != KTX2_MODEL_UASTC)
        return FAIL(
            err, ERROR_UNSUPPORTED,
            "is a KTX2 image of colour model %d, which is not read; ETC1S and UASTC LDR are",
            ktx->model);
    if (is_etc1s != (ktx->scheme == KTX2_BASIS_LZ))
        return FAIL(err, ERROR_BAD_ASSET,
                    "the KTX2 image's supercompression does not suit its format");
    if (is_etc1s && !(reader->etc1s = etc1s_open(ktx->global_data, ktx->level_count)))
        return FAIL(err, ERROR_BAD_ASSET, "the KTX2 image's ETC1S codebooks are damaged");
    return true;
}

/* Where a texel's components come from, as in KTXswizzle. Two components are grey and alpha if they
 * are sRGB. If not, they may be a normal map, so they get a third, 'z', as those of BC5 do. */
static const char *choose_swizzle(const struct reader *reader)
{
    const struct ktx2 *ktx = &reader->ktx;
    int uastc = reader->etc1s || reader->vulkan ? -1 : ktx->channels[0];
    bool green_in_alpha = uastc == UASTC_RRRG || (reader->etc1s && ktx->channels[1] == ETC1S_GREEN);
    if (ktx->swizzle)
        return ktx->swizzle;
    if (green_in_alpha)
        return ktx->srgb ? "rgba" : "raz1";
    if (uastc == UASTC_RG || (reader->vulkan && reader->vulkan->components == 2))
        return ktx->srgb ? "rrrg" : "rgz1";
    return "rgba";
}

static void swizzle_bytes(struct decoded *image, const char *swizzle)
{
    static const char letters[] = "rgba01z";
    size_t places[4];
    for (int c = 0; c < 4; c++)
        places[c] = strchr(letters, swizzle[c]) - letters;
    uint8_t *texel = image->pixels;
    for (size_t left = (size_t)image->width * image->height; left > 0; left--, texel += 4) {
        const uint8_t choices[] = {texel[0], texel[1], texel[2], texel[3], 0, 255, 0};
        for (int c = 0; c < 4; c++)
            texel[c] = choices[places[c]];
        if (swizzle[2] == 'z')
            texel[2] = image_normal_z(texel);
    }
}

static void reverse(uint8_t *items, size_t count, size_t size)
{
    for (uint8_t *a = items, *b = items + (count - 1) * size; a < b; a += size, b -= size) {
        for (size_t i = 0; i < size; i++) {
            uint8_t kept = a[i];
            a[i] = b[i];
            b[i] = kept;
        }
    }
}

static void turn_upright(struct decoded *image, const struct ktx2 *ktx)
{
    size_t texel_bytes = image->type == SAMPLES_RGBA8 ? 4 : image->type == SAMPLES_RGBA16 ? 8 : 12;
    size_t row_bytes = texel_bytes * image->width;
    if (ktx->from_bottom)
        reverse(image->pixels, image->height, row_bytes);
    for (int row = 0; ktx->from_right && row < image->height; row++)
        reverse((uint8_t *)image->pixels + row * row_bytes, image->width, texel_bytes);
}

static bool decode_texels(struct reader *reader, int level, bool keep_16_bits, struct decoded *out,
                          struct error *err)
{
    const struct ktx2 *ktx = &reader->ktx;
    struct bytes data = {0};
    if (!reader->etc1s)
        data.size = reader->vulkan ? vulkan_image_bytes(reader->vulkan, out->width, out->height)
                                   : image_block_count(out->width, out->height) * UASTC_BLOCK_BYTES;
    if (reader->etc1s
            ? !ktx2_stored_level(ktx, level, &data, err)
            : !ktx2_inflate_level(ktx, level, data.size, &reader->inflated, &data.data, err))
        return false;
    if (reader->vulkan) {
        vulkan_decode(reader->vulkan, data.data, keep_16_bits, out);
        return true;
    }
    out->pixels = image_allocate(out->width, out->height, 4);
    return (reader->etc1s ? etc1s_decode(reader->etc1s, level, data, out)
                          : uastc_decode(data.data, out)) ||
           FAIL(err, ERROR_BAD_ASSET, "the KTX2 image's %s blocks are damaged in level %d",
                reader->etc1s ? "ETC1S" : "UASTC", level);
}

static bool decode_level(struct reader *reader, int level, enum codec_task task,
                         struct decoded *out, struct error *err)
{
    const struct ktx2 *ktx = &reader->ktx;
    const char *swizzle = choose_swizzle(reader);
    bool is_swizzled = memcmp(swizzle, "rgba", 4) != 0;
    out->width = ktx->width >> level ? ktx->width >> level : 1;
    out->height = ktx->height >> level ? ktx->height >> level : 1;
    /* Grey comes out as "rrr1" already, so a height map that says so keeps its 16 bits. */
    bool is_grey = reader->vulkan && reader->vulkan->components == 1 && swizzle[0] == 'r';
    if (!decode_texels(reader, level, task == CODEC_DECODE_DEEP && (!is_swizzled || is_grey), out,
                       err))
        return false;
    if (is_swizzled && out->type == SAMPLES_RGBA8)
        swizzle_bytes(out, swizzle);
    if (ktx->premultiplied && out->type == SAMPLES_RGBA8)
        image_unpremultiply(out);
    turn_upright(out, ktx);
    return true;
}

static bool read_ktx2(struct decoded *out, struct bytes file, enum codec_task task,
                      struct error *err)
{
    struct reader reader = {0};
    if (!ktx2_read_header(&reader.ktx, file, err))
        return false;
    out->width = reader.ktx.width;
    out->height = reader.ktx.height;
    if (task == CODEC_MEASURE)
        return true;
    bool ok = ktx2_read_description(&reader.ktx, err) && choose_decoder(&reader, err);
    int count = task == CODEC_DECODE_MIPMAPS ? reader.ktx.level_count : 1;
    for (int level = 0; ok && level < count; level++)
        ok = decode_level(&reader, level, task, &out[level], err);
    free(reader.etc1s);
    buffer_release(&reader.inflated);
    return ok;
}

static bool is_ktx2(struct bytes file)
{
    return image_has_signature(file, 0, "\xabKTX 20");
}

const struct image_codec ktx2_codec = {"KTX2", is_ktx2, read_ktx2};
