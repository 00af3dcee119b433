/* From a job's objects to a scene. */
#pragma once

#include "renderer/scene/scene.h"

/* Fills an empty scene. Its textures are only asked for: see library_load_textures. It goes on
 * past an object whose files are wanted, and then fails with ERROR_MISSING_FILES.
 * Release the scene whether or not this succeeds. */
bool scene_build(struct scene *scene, const struct job_object *objects, size_t count,
                 struct scene_options options, struct library *library, struct error *err);
