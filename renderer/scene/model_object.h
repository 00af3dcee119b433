/* One `model` object of a job, added to a scene: posed, placed, and changed by its `parts`. */
#pragma once

#include "renderer/scene/scene.h"

bool scene_add_model(struct scene *scene, const struct job_object *object, struct mat4 placement,
                     struct scene_options options, struct library *library, struct error *err);
/* Loads the models, and fails if their poses would pass the limit, before any is made. */
bool scene_check_poses(const struct job_object *objects, size_t count, struct scene_options options,
                       struct library *library, struct error *err);
