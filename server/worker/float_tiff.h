/* An uncompressed TIFF of one 32-bit float for each pixel. */
#pragma once

#include "base/buffer.h"

/* `pixels` has the top row first, and `file` is empty. */
void float_tiff_write(struct buffer *file, const float *pixels, uint32_t width, uint32_t height);
