/* The decoders behind image.h, one for each library. Private to it. */
#pragma once

#include "renderer/assets/image.h"

enum sample_type {
    SAMPLES_RGBA8,
    SAMPLES_RGBA16,
    SAMPLES_RGB_FLOAT, /* linear radiance */
};

/* Pixels as a file has them. */
struct decoded {
    int width, height;
    enum sample_type type;
    void *pixels;
};

enum codec_task {
    CODEC_MEASURE,     /* the size alone */
    CODEC_DECODE,      /* only after the size has been checked */
    CODEC_DECODE_DEEP, /* the same, keeping 16 bits where there are that many */
};

/* Fills a zeroed `out`. The caller frees its pixels, also after a failure. */
typedef bool image_codec(struct decoded *out, struct bytes file, enum codec_task task,
                         struct error *err);

image_codec image_read_png, image_read_jpeg, image_read_with_stb;

/* Decodes the PNG files that textures nearly always are, several times faster than libpng: 8-bit
 * RGB or RGBA, not interlaced. `out` has the size and room for SAMPLES_RGBA8. Returns false for any
 * other kind and for any fault, which are libpng's to deal with. */
bool image_read_plain_png(const struct decoded *out, struct bytes file);

/* Room for an image, not cleared. Free it with free(). */
void *image_allocate(int width, int height, size_t pixel_bytes);
