/* An object's own coordinates: those of its file, in metres and with the frame's pose, before
 * `normalize`, `up_axis` and its placement. No GL. */
#pragma once

#include "renderer/scene/scene.h"

struct mat4 object_own_to_world(const struct scene *scene, size_t object);

/* From the positions of the draw's mesh. */
struct mat4 draw_to_own(const struct scene *scene, const struct draw *draw);

/* The draw with the `matrix` and the vertices, in `shown`, that it has in another frame's scene,
 * even if it is not visible there. If its object has become something else, it moves with that. */
struct draw draw_in_other_scene(const struct scene *scene, const struct draw *draw,
                                const struct scene *other);
