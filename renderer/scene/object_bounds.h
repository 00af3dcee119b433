/* The tight box of each object, frame after frame. A mesh's vertices are read again only once it
 * has been turned, scaled or deformed. */
#pragma once

#include "renderer/scene/scene.h"

/* Zeroed: nothing has been measured. */
struct object_bounds {
    struct box *boxes; /* for each object of the scene that was measured last */
    struct measured_draw *draws;
    size_t draw_count, draw_capacity;
};

/* Every scene must have the same number of objects. The result depends on `scene` alone. */
void object_bounds_measure(struct object_bounds *bounds, const struct scene *scene);
/* The same for one object, after all have been measured once. */
void object_bounds_measure_one(struct object_bounds *bounds, const struct scene *scene,
                               size_t object);
void object_bounds_release(struct object_bounds *bounds);
