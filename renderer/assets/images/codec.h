/* What a decoder of an image format is, and what the decoders share. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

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
    /* As CODEC_DECODE. `out` has room for 32 images, and gets the mipmaps that the file stores. */
    CODEC_DECODE_MIPMAPS,
};

struct image_codec {
    const char *name; /* of its formats, for messages */
    bool (*recognises)(struct bytes file);
    /* Fills a zeroed `out`. The caller frees its pixels, also after a failure. */
    bool (*read)(struct decoded *out, struct bytes file, enum codec_task task, struct error *err);
};

bool image_has_signature(struct bytes file, size_t offset, const char *signature);

/* Of up to 8 bytes. */
uint64_t image_little_endian(const uint8_t *data, size_t size);

/* Makes SAMPLES_RGB_FLOAT finite and not negative. */
void image_keep_to_light(struct decoded *image);

/* The third component of a normal map that stores two. */
uint8_t image_normal_z(const uint8_t texel[4]);

/* Blocks of 4x4 texels in SAMPLES_RGBA8. Those at the right and bottom may be cut. */
size_t image_block_count(int width, int height);
void image_put_block(struct decoded *image, size_t column, size_t row, uint8_t texels[16][4]);

/* Divides the colours of SAMPLES_RGBA8 by their alpha. */
void image_unpremultiply(struct decoded *image);

/* Room for an image, not cleared. Free it with free(). */
void *image_allocate(int width, int height, size_t pixel_bytes);
