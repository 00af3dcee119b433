/* A mesh that a job gives as lists of numbers, or as .npy files. No GL. */
#pragma once

#include "renderer/assets/meshes/mesh.h"

/* Finds an inline mesh's .npy files and gives the key of its content. Like mesh_from_job, it
 * fails with ERROR_MISSING_FILES, after noting all that is wanted, and sets the error's path. */
bool mesh_key_from_job(struct content_key *key, const struct job_mesh *source,
                       struct file_set *files, struct error *err);

/* Checks an inline mesh and builds it in `arena`. */
bool mesh_from_job(struct mesh *mesh, const struct job_mesh *source, struct file_set *files,
                   const struct limits *limits, struct arena *arena, struct error *err);
