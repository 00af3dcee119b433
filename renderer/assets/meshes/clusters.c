#include "renderer/assets/meshes/clusters.h"

#include "base/memory.h"

enum { CLUSTER_INDICES = 3 * 64, FEWEST_CLUSTERS = 8 };

size_t mesh_cluster_count(const struct mesh *mesh)
{
    size_t count = (mesh->index_count + CLUSTER_INDICES - 1) / CLUSTER_INDICES;
    return mesh->topology == TOPOLOGY_TRIANGLES && count >= FEWEST_CLUSTERS ? count : 0;
}

struct cluster *mesh_clusters(const struct mesh *mesh)
{
    const float *positions = mesh->attributes[ATTRIBUTE_POSITION];
    struct cluster *clusters = memory_resize(NULL, mesh_cluster_count(mesh), sizeof *clusters);
    for (size_t i = 0; i < mesh->index_count; i++) {
        struct cluster *cluster = &clusters[i / CLUSTER_INDICES];
        if (i % CLUSTER_INDICES == 0)
            *cluster = (struct cluster){{i, 0}, box_empty()};
        size_t vertex = mesh->indices[i];
        cluster->run.count++;
        cluster->bounds = box_include(cluster->bounds, VEC3_OF(positions + 3 * vertex));
    }
    return clusters;
}
