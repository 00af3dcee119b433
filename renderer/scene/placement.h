/* Where an object's own fields put it. No GL. */
#pragma once

#include "renderer/scene/scene.h"

/* From `position`, `rotation` and `scale`, or from `matrix`. */
struct mat4 object_placement(const struct job_object *object);

/* Under `matrix`, which leads to the space that it is placed in, the object has these bounds.
 * Returns the matrix to the world that has its `origin` at its position. */
struct mat4 placement_by_origin(const struct job_object *object, struct mat4 matrix,
                                struct box bounds, struct scene_options options);
