/* Image-based light, prefiltered on the CPU so that every device gets the same numbers. No GL. */
#pragma once

#include "base/tasks.h"
#include "renderer/assets/images/image.h"

enum { ENVIRONMENT_LEVELS = 9 };

/* Level i is the radiance convolved with the GGX lobe of roughness i / 8, taking normal = view =
 * reflection as in Karis's split sum. At roughness 1 that lobe is the cosine, so the last level is
 * also the irradiance divided by pi.
 *
 * Each level is a cube in IMAGE_RGB_FLOAT, with its faces side by side in the order +X, -X, +Y, -Y,
 * +Z, -Z. For a direction whose longest axis is X, Y or Z, p is its yz, zx or xy divided by that
 * length. It lies at the face's column and row (p + 1) / 2 * (side - 1): the outermost texel
 * centres are on the cube's edges, so bilinear filtering needs no border and crosses no crease. */
struct environment {
    struct image levels[ENVIRONMENT_LEVELS];
    bool sunny; /* so the light on a matte surface changes quickly with its normal */
};

/* `map` is equirectangular IMAGE_RGB_FLOAT: u = 0.5 + atan2(z, x) / 2 pi, v = acos(y) / pi. */
void environment_prefilter(struct environment *environment, const struct image *map,
                           struct task_pool *pool);
void environment_release(struct environment *environment);

/* The built-in "studio" as such a map. */
struct image environment_studio(void);
