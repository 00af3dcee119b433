/* A mesh's positions without its triangles, for measuring it when it is turned. No GL. */
#pragma once

#include "renderer/assets/meshes/mesh.h"

struct point_list {
    const float *positions; /* 3 floats each */
    size_t count;
};

static inline struct point_list mesh_points(const struct mesh *mesh)
{
    return (struct point_list){mesh->attributes[ATTRIBUTE_POSITION], mesh->vertex_count};
}

/* The same without most repeats: CAD formats give each triangle corners of its own. The caller
 * frees the positions. */
struct point_list points_thinned(struct point_list points);

/* The box around mat4_point of each. */
struct box points_bounds_under(struct point_list points, const struct mat4 *matrix);
