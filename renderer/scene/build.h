/* From a job's objects to a scene. */
#pragma once

#include "renderer/scene/scene.h"

/* Fills an empty scene. Its textures are only asked for: see library_load_textures. It goes on
 * past an object whose files are wanted, and then fails with ERROR_MISSING_FILES.
 * Release the scene whether or not this succeeds. */
bool scene_build(struct scene *scene, const struct job_object *objects, size_t count,
                 struct scene_options options, struct library *library, struct error *err);

/* Builds the objects at these places anew, and their descendants, so that the scene is what
 * scene_build would make of `objects`. False if that takes more, or fails: the scene must then be
 * released, and built. */
bool scene_update(struct scene *scene, const struct job_object *objects, const size_t *places,
                  size_t count, struct scene_options options, struct library *library);
