/* A mesh's triangles in short runs, so that the parts out of view can be left out. No GL. */
#pragma once

#include "renderer/assets/meshes/mesh.h"

struct index_run {
    size_t first, count;
};

struct cluster {
    struct index_run run;
    struct box bounds;
};

/* 0 for points, lines, and a mesh so small that drawing it whole is cheaper. */
size_t mesh_cluster_count(const struct mesh *mesh);

/* In the order of the indices, for a mesh that has any. The caller frees them. */
struct cluster *mesh_clusters(const struct mesh *mesh);
