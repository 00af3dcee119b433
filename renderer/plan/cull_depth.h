/* The second half of culling: rasterises a strip of rows, to find the triangles that may be seen.
 *
 * At each sample, the strip holds a nearness that some opaque surface is sure to reach. A triangle
 * adds to it shrunk and pushed back by its margins, and is tested grown and pulled forward. So
 * where rounding decides between triangles, all of them are kept. */
#pragma once

#include "renderer/plan/cull_project.h"

enum { STRIP_ROWS = 16 };

/* Sets the bits of those triangles. Other strips may be done at the same time. */
void strip_keep_visible(int top, const struct view *view, const struct sample_pattern *samples,
                        const struct triangle_batch *batches, size_t batch_count);
