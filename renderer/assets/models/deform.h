/* Morph targets and linear blend skinning. */
#pragma once

#include "renderer/assets/models/model_data.h"

/* `mesh` with its morph targets at `weights` and then its skin at `joints`, in `arena`. Either
 * may be NULL. Returns NULL if they change nothing. */
const struct mesh *mesh_deform(const struct mesh *mesh, const struct primitive *primitive,
                               const double *weights, const struct mat4 *joints,
                               struct arena *arena);
