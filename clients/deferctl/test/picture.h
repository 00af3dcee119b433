/* PNG files as they store their samples: no gamma, no premultiplication. Row 0 is the top. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct picture {
    int width, height;
    int components;   /* grey, grey and alpha, RGB, RGBA */
    int sample_bytes; /* 1 or 2, the high byte first */
    uint8_t *data;
};

/* All samples are 0. */
struct picture picture_create(int width, int height, int components, int sample_bytes);

size_t picture_bytes(const struct picture *picture);

/* Palettes and samples of less than a byte are expanded. The message does not name the file. */
bool picture_decode(struct picture *picture, struct bytes file, struct error *err);

/* Appends a PNG file. One that is `small` takes several times as long. */
void picture_encode(const struct picture *picture, bool small, struct buffer *file);

/* Accepts a zeroed picture. */
void picture_release(struct picture *picture);

static inline unsigned picture_sample(const struct picture *picture, size_t index)
{
    const uint8_t *at = picture->data + index * picture->sample_bytes;
    return picture->sample_bytes == 2 ? (unsigned)at[0] << 8 | at[1] : at[0];
}
