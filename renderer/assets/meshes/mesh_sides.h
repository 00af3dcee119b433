/* A mesh parted into the faces that have a twin and those that have none. No GL. */
#pragma once

#include "renderer/assets/meshes/mesh.h"

enum side { SIDE_LONE, SIDE_TWINNED, SIDE_COUNT };

/* The triangles on that side, going by twins_find: NULL if there are none, and `mesh` itself if
 * nothing would change. Twins often share normals, so those that point behind their face are
 * turned round. The result lives in `arena`, and may point into `mesh`. */
const struct mesh *mesh_side(const struct mesh *mesh, const bool *twinned, enum side side,
                             struct arena *arena);
