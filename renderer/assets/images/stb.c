/* TGA, BMP, GIF, PSD and Radiance HDR, through a private copy of stb_image: libdraco exports
 * another under the same names. */
#include "renderer/assets/images/codec.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define STB_IMAGE_STATIC
#ifndef __clang_analyzer__ /* the library is not ours to analyse */
#define STB_IMAGE_IMPLEMENTATION
#endif
#define STBI_ONLY_TGA
#define STBI_ONLY_BMP
#define STBI_ONLY_GIF
#define STBI_ONLY_PSD
#define STBI_ONLY_HDR
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb/stb_image.h>

struct format {
    const char *name, *signature;
    size_t most_pixels_per_byte; /* that its compression can reach */
    uint8_t filler;              /* past the file's end: a byte on which its decoder stops */
};

static const struct format formats[] = {
    {"Radiance HDR", "#?", 64, 0xff}, {"BMP", "BM", 64, 0}, {"GIF", "GIF8", 4096, 0},
    {"PSD", "8BPS", 64, 0},           {"TGA", "", 64, 0},
};

static const struct format *format_of(struct bytes file)
{
    const struct format *format = formats;
    while (!image_has_signature(file, 0, format->signature))
        format++;
    return format;
}

/* stb_image reads on past the end of a file without a word, so its reads are watched. */
struct source {
    struct bytes rest;
    const char *read_ahead; /* its own buffer, for which a short read is normal */
    uint8_t filler;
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
    memset(out + present, source->filler, count - present);
    return count;
}

static int is_at_end(void *context)
{
    return ((const struct source *)context)->rest.size == 0;
}

static bool read_size(struct bytes file, int *width, int *height)
{
    int size = file.size < INT_MAX ? (int)file.size : INT_MAX, components = 0;
    return size && stbi_info_from_memory(file.data, size, width, height, &components);
}

static bool is_for_stb(struct bytes file)
{
    int width, height;
    return format_of(file)->signature[0] || read_size(file, &width, &height);
}

static bool read_with_stb(struct decoded *out, struct bytes file, enum codec_task task,
                          struct error *err)
{
    static const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, is_at_end};
    const struct format *format = format_of(file);
    const char *type = format->name;
    if (!read_size(file, &out->width, &out->height))
        return FAIL(err, ERROR_BAD_ASSET,
                    "the %s image's header is damaged, or of a kind that is not read", type);
    if (out->height < 0 && out->height > INT_MIN) /* a BMP that starts at the top */
        out->height = -out->height;
    if (task == CODEC_MEASURE)
        return true;

    bool radiance = image_has_signature(file, 0, "#?");
    if ((size_t)out->width * out->height / format->most_pixels_per_byte > file.size)
        return FAIL(err, ERROR_BAD_ASSET, "the %s image is cut short", type);
    struct source source = {.rest = file, .filler = format->filler};
    int *width = &out->width, *height = &out->height, components = 0;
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

const struct image_codec stb_codec = {"TGA, BMP, GIF, PSD, Radiance HDR", is_for_stb,
                                      read_with_stb};
