#include "renderer/assets/meshes/clusters.h"

#include "base/memory.h"

#include <string.h>

enum { CLUSTER_INDICES = 3 * CLUSTER_TRIANGLES, FEWEST_CLUSTERS = 8 };

size_t mesh_cluster_count(const struct mesh *mesh)
{
    size_t count = (mesh->index_count + CLUSTER_INDICES - 1) / CLUSTER_INDICES;
    return mesh->topology == TOPOLOGY_TRIANGLES ? count : 0;
}

bool mesh_is_worth_culling(const struct mesh *mesh)
{
    return mesh_cluster_count(mesh) >= FEWEST_CLUSTERS;
}

struct cluster *mesh_clusters(const struct mesh *mesh)
{
    const float *positions = mesh->attributes[ATTRIBUTE_POSITION];
    struct cluster *clusters = memory_resize(NULL, mesh_cluster_count(mesh), sizeof *clusters);
    for (size_t i = 0; i < mesh->index_count; i++) {
        struct cluster *cluster = &clusters[i / CLUSTER_INDICES];
        if (i % CLUSTER_INDICES == 0)
            *cluster = (struct cluster){{i, 0}, box_empty(), false};
        size_t vertex = mesh->indices[i];
        cluster->run.count++;
        cluster->has_last_vertex |= vertex == mesh->vertex_count - 1;
        cluster->bounds = box_include(cluster->bounds, VEC3_OF(positions + 3 * vertex));
    }
    return clusters;
}

size_t mesh_pick_indices(const struct mesh *mesh, const uint64_t *picked, size_t *next,
                         uint32_t *indices, size_t capacity)
{
    size_t count = 0, end = mesh_cluster_count(mesh);
    for (; *next < end && count + CLUSTER_INDICES <= capacity; ++*next) {
        const uint32_t *own = mesh->indices + *next * CLUSTER_INDICES;
        for (uint64_t bits = picked[*next]; bits; bits &= bits - 1, count += 3)
            memcpy(indices + count, own + 3 * (size_t)__builtin_ctzll(bits), 3 * sizeof *own);
    }
    return count;
}
