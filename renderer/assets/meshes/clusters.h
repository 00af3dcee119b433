/* A mesh's triangles in short runs, so that the parts out of view can be left out. No GL. */
#pragma once

#include "renderer/assets/meshes/mesh.h"

struct index_run {
    size_t first, count;
};

struct cluster {
    struct index_run run;
    struct box bounds;
    bool has_last_vertex; /* so a vector load of a position could overrun the mesh */
};

/* Only a mesh's last cluster has fewer. */
enum { CLUSTER_TRIANGLES = 64 };

/* 0 for points and lines. */
size_t mesh_cluster_count(const struct mesh *mesh);

/* False for points, lines, and a mesh so small that drawing it whole is cheaper. */
bool mesh_is_worth_culling(const struct mesh *mesh);

/* In the order of the indices, for a mesh that has any. The caller frees them. */
struct cluster *mesh_clusters(const struct mesh *mesh);

/* `picked` has a bit for each triangle, in a word for each cluster. Copies the indices of those
 * that are set, for as many clusters from *next on as fit, and moves *next past them. Returns how
 * many it has copied, which is 0 only at the end. There must be room for one cluster. */
size_t mesh_pick_indices(const struct mesh *mesh, const uint64_t *picked, size_t *next,
                         uint32_t *indices, size_t capacity);
