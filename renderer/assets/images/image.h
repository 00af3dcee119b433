/* Decoded images and their mipmaps. Row 0 is the top, and rows have no padding. Any thread. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "protocol/limits.h"

enum image_format {
    IMAGE_SRGB_ALPHA8, /* colours; mipmaps average in linear light */
    IMAGE_RGBA8,       /* data: normals, roughness */
    IMAGE_GREY_FLOAT,  /* heights, 0 to 1, from the first channel with all of its bits */
    IMAGE_RGB_FLOAT,   /* radiance: HDR files as they are, others decoded from sRGB; finite, >= 0 */
};

struct image {
    int width, height;
    enum image_format format;
    void *pixels;
};

size_t image_pixel_bytes(enum image_format format);

/* Reads the size from the header alone. The type, one of those in image_codecs.h, is told from the
 * content. Fails with bad_asset, with unsupported for a known type such as AVIF, or
 * with limit. The message does not name the file. */
bool image_measure(struct bytes file, const struct limits *limits, int *width, int *height,
                   struct error *err);

/* Decodes any of those types to `format`, ignoring gamma and colour profiles. Fails like
 * image_measure, and for a truncated file. */
bool image_decode(struct image *image, struct bytes file, enum image_format format,
                  const struct limits *limits, struct error *err);

enum { IMAGE_MOST_LEVELS = 32 };

/* The same, and for four-byte formats also the mipmaps that the file stores, which may stop short
 * of one texel. Returns the number of levels, or 0 if it fails. */
int image_decode_levels(struct image levels[IMAGE_MOST_LEVELS], struct bytes file,
                        enum image_format format, const struct limits *limits, struct error *err);

/* The next mipmap: each side halved and rounded down, but at least 1. */
struct image image_halve(const struct image *image);

/* In the `half` of an IMAGE_SRGB_ALPHA8, makes each pixel's alpha count as much as it is bright. */
void image_weigh_alpha(const struct image *image, const struct image *half);

/* Multiplies the colours of an IMAGE_SRGB_ALPHA8 by their alpha, in linear light. */
void image_premultiply(const struct image *image);

/* The value, from 0 to 1, that about `share` of a four-byte image's pixels stay within. */
float image_quantile(const struct image *image, int component, double share);

/* Accepts a zeroed image. */
void image_release(struct image *image);
