/* Objects and cameras that are placed relative to an object, or to one of its nodes. No GL. */
#pragma once

#include "renderer/scene/scene.h"

/* The places of all objects, each after its parent and otherwise in order. The caller frees it. */
size_t *parents_first(const struct job_object *objects, size_t count);

/* The objects at `places` and all that hang on them, each after its parent. Sets *count, and the
 * caller frees the list. */
size_t *with_descendants(const struct job_object *objects, size_t object_count,
                         const size_t *places, size_t *count);

/* From the parent's space to the world, once the scene has that object. Fails with invalid_job if
 * there is no such node. */
bool scene_parent_matrix(const struct scene *scene, const struct job_parent *parent,
                         struct mat4 *matrix, struct error *err);
