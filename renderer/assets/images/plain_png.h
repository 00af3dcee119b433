/* Large PNG textures decide how long a first frame takes. This inflates them with ISA-L and undoes
 * their filters a whole pixel at a time, straight into RGBA. libpng has checked the header. */
#pragma once

#include "renderer/assets/images/codec.h"

/* Decodes the PNG files that textures nearly always are, several times faster than libpng: 8-bit
 * RGB or RGBA, not interlaced. `out` has the size and room for SAMPLES_RGBA8. Returns false for any
 * other kind and for any fault, which are libpng's to deal with. */
bool image_read_plain_png(const struct decoded *out, struct bytes file);
