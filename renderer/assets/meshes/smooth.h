/* Smooth normals for triangles that have none. No GL. */
#pragma once

#include "renderer/assets/meshes/mesh.h"

/* Gives each vertex the mean of its faces' normals, by their angles there, or zero if they cancel.
 * Vertices at one place get one normal, unless `keep_creases` and theirs are far apart: then they
 * were split on purpose, and not just for a texture's seam. */
void mesh_smooth_normals(const struct mesh *mesh, bool keep_creases, float *normals);
