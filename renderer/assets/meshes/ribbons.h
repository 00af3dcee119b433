/* Segments as triangles, which shaders/material/ribbon.glsl spreads to a width in pixels: GLES
 * promises no line wider than one. No GL.
 *
 * Three vertices lie across each end, and a cap's points beyond it. Each has that end's attributes,
 * but its tangent is the way to the other end, and its place across the ribbon from -1 to 1, plus 4
 * on a cap. An edge has instead of the others the shortest ways from it to its faces' third
 * corners: one as its normal, and one in its two UV sets. */
#pragma once

#include "renderer/assets/meshes/segments.h"

enum { MOST_CAP_POINTS = 3 };

/* How many points on a half circle close the joints of a ribbon of so many pixels. */
int ribbon_cap_points(float width);

/* At most. */
size_t ribbons_bytes(const struct mesh *source, struct segment_list segments, int cap_points);

/* There must be a segment. The result lives in `arena`, and does not need `source`. */
struct mesh ribbons_of(const struct mesh *source, struct segment_list segments, int cap_points,
                       struct arena *arena);
