/* Which of a scene's triangles, lines and points a ray passes through, going by geometry alone. */
#pragma once

#include "renderer/scene/scene.h"

struct ray {
    struct vec3 origin, direction; /* of length 1 */
    double near, far;              /* metres along it */
    double pixel, pixel_growth;    /* a pixel's width at the origin, and more for each metre */
};

struct hit {
    const struct draw *draw;
    struct index_run corners; /* of one primitive, in the draw's `shown` mesh */
    double distance;
};

struct hits {
    struct hit *items;
    size_t count, capacity;
};

/* From near to far. It errs towards too many: triangles that a rasteriser's rounding could move
 * onto the ray, and lines and points that could be drawn wide enough. Free the items. */
struct hits scene_trace(const struct scene *scene, const struct ray *ray);
