/* Splitting a flat polygon, which may be concave, into triangles. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `corners` are `count` (3 or more) places in `positions`. Writes count - 2 triangles, as places
 * in `corners`, with the polygon's winding. Returns false if they are only a fan that may overshoot
 * the outline, because it crosses itself or is concave and very long. */
bool polygon_triangulate(const float *positions, const uint32_t *corners, size_t count,
                         uint32_t *triangles);
