/* TGA, BMP and Radiance HDR, through a private copy of stb_image: libdraco exports another under
 * the same names. */
#include "renderer/assets/image_codecs.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define STB_IMAGE_STATIC
#ifndef __clang_analyzer__ /* the library is not ours to analyse */
#define STB_IMAGE_IMPLEMENTATION
#endif
#define STBI_ONLY_TGA
#define STBI_ONLY_BMP
#define STBI_ONLY_HDR
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb/stb_image.h>

/* No run-length code of these formats packs more pixels into a byte. */
enum { MOST_PIXELS_PER_BYTE = 64 };

/* stb_image reads on past the end of a file without a word, so its reads are watched. */
struct source {
    struct bytes rest;
    const char *read_ahead; /* its own buffer, for which a short read is normal */
    bool cut_short;
};

static void skip_bytes(void *context, int count)
{
    struct bytes *rest = &((struct source *)context)->rest;
    size_t size = count >= 0 && (size_t)count < rest->size ? (size_t)count : rest->size;
    *rest = (struct bytes){rest->data + size, rest->size - size};
}

static int read_bytes(void *context, char *out, int count)
{
    struct source *source = context;
    if (!source->read_ahead)
        source->read_ahead = out;
    int present = (size_t)count < source->rest.size ? count : (int)source->rest.size;
    memcpy(out, source->rest.data, present);
    skip_bytes(source, present);
    if (present == count || (present > 0 && out == source->read_ahead))
        return present;
    source->cut_short = true;
    memset(out + present, 0xff, count - present); /* on zeros, its HDR decoder would never end */
    return count;
}

static int is_at_end(void *context)
{
    return ((const struct source *)context)->rest.size == 0;
}

bool image_read_with_stb(struct decoded *out, struct bytes file, enum codec_task task,
                         struct error *err)
{
    static const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, is_at_end};
    int size = file.size < INT_MAX ? (int)file.size : INT_MAX, components = 0;
    if (!stbi_info_from_memory(file.data, size, &out->width, &out->height, &components))
        return FAIL(err, ERROR_BAD_ASSET,
                    "is not a readable PNG, JPEG, WebP, TGA, BMP or Radiance HDR image");
    if (out->height < 0 && out->height > INT_MIN) /* a BMP that starts at the top */
        out->height = -out->height;
    if (task == CODEC_MEASURE)
        return true;

    bool radiance = stbi_is_hdr_from_memory(file.data, size);
    const char *type = radiance ? "Radiance HDR" : file.data[0] == 'B' ? "BMP" : "TGA";
    if ((size_t)out->width * out->height / MOST_PIXELS_PER_BYTE > file.size)
        return FAIL(err, ERROR_BAD_ASSET, "the %s image is cut short", type);
    struct source source = {.rest = file};
    int *width = &out->width, *height = &out->height;
    out->type = radiance ? SAMPLES_RGB_FLOAT : SAMPLES_RGBA8;
    if (radiance)
        out->pixels = stbi_loadf_from_callbacks(&callbacks, &source, width, height, &components, 3);
    else
        out->pixels = stbi_load_from_callbacks(&callbacks, &source, width, height, &components, 4);
    if (source.cut_short)
        return FAIL(err, ERROR_BAD_ASSET, "the %s image is cut short", type);
    if (!out->pixels)
        return FAIL(err, ERROR_BAD_ASSET, "the %s image cannot be decoded: %s", type,
                    stbi_failure_reason());
    return true;
}
