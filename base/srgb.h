/* The sRGB curve as tables, for whole images. Any thread. */
#pragma once

#include <stdint.h>

/* 14 bits: a fifth of the darkest sRGB step, so every byte comes back as it was, and four values
 * add up within 16 bits. */
enum { SRGB_LINEAR_MAX = 16383 };

struct srgb_tables {
    float to_float[256];
    uint16_t to_linear[256];
    uint8_t from_linear[SRGB_LINEAR_MAX + 1];
};

const struct srgb_tables *srgb_tables(void);

/* The curve itself: 0..1 to linear light. */
double srgb_decode(double encoded);
double srgb_encode(double linear);
