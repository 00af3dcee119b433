/* Image-based light, prefiltered on the CPU so that every device gets the same numbers. No GL. */
#pragma once

#include "renderer/assets/image.h"
#include "renderer/base/tasks.h"

enum { ENVIRONMENT_LEVELS = 9 };

/* Level i is the radiance convolved with the GGX lobe of roughness i / 8, taking normal = view =
 * reflection as in Karis's split sum. At roughness 1 that lobe is the cosine, so the last level is
 * also the irradiance divided by pi.
 *
 * Each level is a square octahedral map in IMAGE_RGB_FLOAT, of any size from 2 up. For a direction
 * d, p = d.xz / (|d.x| + |d.y| + |d.z|), and where d.y < 0, p = (1 - |p.yx|) * sign(p). It lies at
 * column and row (p + 1) / 2 * (size - 1): the outermost texel centres are on the square's edge,
 * so bilinear filtering needs no border. */
struct environment {
    struct image levels[ENVIRONMENT_LEVELS];
};

/* `map` is equirectangular IMAGE_RGB_FLOAT: u = 0.5 + atan2(z, x) / 2 pi, v = acos(y) / pi. */
void environment_prefilter(struct environment *environment, const struct image *map,
                           struct task_pool *pool);
void environment_release(struct environment *environment);

/* The built-in "studio" as such a map. */
struct image environment_studio(void);
