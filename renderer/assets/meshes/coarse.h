/* A mesh with fewer triangles, for pictures too small to show them all. No GL. */
#pragma once

#include "renderer/assets/meshes/mesh.h"

/* Positions alone, of a surface within about `error` of the triangles of `mesh`, as a share of the
 * longest side of its bounds. Open borders stay, so nothing cracks where two meshes meet, and no
 * leaf is lost. The result lives in `arena`. False, with nothing there, if it would save little. */
bool mesh_coarsen(struct mesh *coarse, const struct mesh *mesh, double error, struct arena *arena);
