/* Where an image is not black, on a coarse grid. An emission map is mostly black, and need not be
 * read there. No GL. */
#pragma once

#include "renderer/assets/image.h"
#include "renderer/base/linalg.h"

enum { GLOW_CELLS = 64 };

struct glow {
    uint64_t rows[GLOW_CELLS]; /* a bit for each cell */
};

/* `image` has four bytes a pixel. */
struct glow glow_of(const struct image *image);

/* Whether anything but black may lie within `margin` of these texture coordinates, however the
 * texture wraps. */
bool glow_reaches(const struct glow *glow, struct box uvs, double margin);
