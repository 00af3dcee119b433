/* Flow where this frame's camera or the next has distortion. The pass then leaves how far each
 * point moves in view space, and last its depth; here both ends go through their lenses. No GL. */
#pragma once

#include "renderer/plan/request.h"
#include "renderer/scene/lens_map.h"

/* Fills the part's area of `image`, which is a raster of the map's size. */
void lens_flow_gather(const struct plan_request *whole, const struct lens_map *map,
                      const struct lens_part *part, const float *drawn, float *image);

/* For a view that has no distortion itself. The caller frees the raster. */
float *lens_flow_of_pinhole(const struct plan_request *request, const float *drawn);
