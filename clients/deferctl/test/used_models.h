/* The models in a suite's folder that are pieces of its jobs and robots, and so are not bare.
 * This goes by what the files say, not by a render: it also holds for a job that is broken today,
 * and for a robot's collision meshes. */
#pragma once

#include "base/json.h"
#include "base/string_set.h"

/* Set `folder`, which ends in a slash, and leave the rest zero. */
struct used_models {
    const char *folder;
    struct string_set real_paths;
};

/* `job` lies in the folder itself, and may be NULL. */
void used_models_add_job(struct used_models *used, const cJSON *job);

/* `model` is a path in the folder. Only a URDF has meshes of its own. */
void used_models_add_meshes_of(struct used_models *used, const char *model);

bool used_models_include(const struct used_models *used, const char *path);
void used_models_release(struct used_models *used);
