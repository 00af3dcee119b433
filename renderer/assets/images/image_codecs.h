/* The decoders behind image.h, each in a file of its own. Private to it. */
#pragma once

#include "renderer/assets/images/image.h"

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

struct image_codec {
    const char *name; /* of its formats, for messages */
    bool (*recognises)(struct bytes file);
    /* Fills a zeroed `out`. The caller frees its pixels, also after a failure. */
    bool (*read)(struct decoded *out, struct bytes file, enum codec_task task, struct error *err);
};

/* Tried in this order. TGA has no signature, so its codec is the last. */
#define IMAGE_CODECS(X) \
    X(png_codec)        \
    X(jpeg_codec)       \
    X(webp_codec)       \
    X(dds_codec)        \
    X(tiff_codec)       \
    X(pnm_codec)        \
    X(stb_codec)

#define X(codec) extern const struct image_codec codec;
IMAGE_CODECS(X)
#undef X

bool image_has_signature(struct bytes file, size_t offset, const char *signature);

/* Decodes the PNG files that textures nearly always are, several times faster than libpng: 8-bit
 * RGB or RGBA, not interlaced. `out` has the size and room for SAMPLES_RGBA8. Returns false for any
 * other kind and for any fault, which are libpng's to deal with. */
bool image_read_plain_png(const struct decoded *out, struct bytes file);

/* Divides the colours of SAMPLES_RGBA8 by their alpha. */
void image_unpremultiply(struct decoded *image);

/* Room for an image, not cleared. Free it with free(). */
void *image_allocate(int width, int height, size_t pixel_bytes);
