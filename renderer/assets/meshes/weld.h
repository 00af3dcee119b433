/* Which vertices are one point: files repeat a vertex at a seam, or for every triangle. No GL. */
#pragma once

#include "renderer/assets/meshes/mesh.h"

/* For each vertex, the first one at its place, to a millionth of the mesh's size. Free the list. */
uint32_t *mesh_weld(const struct mesh *mesh);

static inline struct vec3 mesh_position(const struct mesh *mesh, size_t vertex)
{
    return VEC3_OF(mesh->attributes[ATTRIBUTE_POSITION] + 3 * vertex);
}
