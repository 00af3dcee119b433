/* Twin faces: one piece of surface that a file holds twice, wound both ways, so that each side can
 * have a material of its own. Drawn from behind, they would fight for each pixel. No GL. */
#pragma once

#include "renderer/assets/meshes/mesh.h"

struct placed_mesh {
    const struct mesh *mesh; /* of triangles */
    struct mat4 matrix;
    size_t group; /* faces of different groups are never twins */
};

/* For each triangle of each mesh in turn, whether faces that look the other way cover it. They are
 * matched by their corners' positions, however a polygon was cut into triangles. Returns NULL if
 * there are no twins; the caller frees the rest. */
bool *twins_find(const struct placed_mesh *meshes, size_t count);
