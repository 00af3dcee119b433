/* A mesh together with its copy on the device, which is made when it is first drawn. */
#pragma once

#include "renderer/assets/meshes/clusters.h"

#include <GLES3/gl31.h>

struct geometry {
    const struct mesh *mesh;
    uint64_t serial; /* no other geometry in this process ever has it */
    GLuint vertex_array, buffers[2];
    struct cluster *clusters; /* see geometry_clusters */
};

/* `mesh` must outlive the result. */
struct geometry geometry_of(const struct mesh *mesh);
void geometry_release(struct geometry *geometry);

/* Of the copy on the device. */
size_t geometry_bytes(const struct mesh *mesh);

/* As many as mesh_cluster_count says, made when they are first asked for. */
const struct cluster *geometry_clusters(struct geometry *geometry);

/* Attribute i is at location i. The positions of `previous`, which has as many vertices or is
 * NULL, are at location ATTRIBUTE_COUNT. */
void geometry_draw(struct geometry *geometry, struct geometry *previous, struct index_run run);

static inline struct index_run geometry_whole(const struct geometry *geometry)
{
    return (struct index_run){0, geometry->mesh->index_count};
}
