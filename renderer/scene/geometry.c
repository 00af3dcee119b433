#include "renderer/scene/geometry.h"

#include <stdlib.h>

struct geometry geometry_of(const struct mesh *mesh)
{
    static uint64_t serials;
    return (struct geometry){.mesh = mesh, .serial = ++serials};
}

void geometry_release(struct geometry *geometry)
{
    if (geometry->buffers)
        geometry->release_buffers(geometry->buffers);
    free(geometry->clusters);
    free((void *)geometry->thinned.positions);
    *geometry = (struct geometry){0};
}

const struct cluster *geometry_clusters(struct geometry *geometry)
{
    if (!geometry->clusters)
        geometry->clusters = mesh_clusters(geometry->mesh);
    return geometry->clusters;
}

struct point_list geometry_points(struct geometry *geometry)
{
    const struct mesh *mesh = geometry->mesh;
    bool shares_few = mesh_is_worth_culling(mesh) && mesh->vertex_count > mesh->index_count / 2;
    if (shares_few && !geometry->thinned.count)
        geometry->thinned = points_thinned(mesh_points(mesh));
    return shares_few ? geometry->thinned : mesh_points(mesh);
}

size_t attribute_bytes(const struct mesh *mesh, enum attribute attribute)
{
    size_t floats = mesh->attributes[attribute] ? attribute_components(attribute) : 0;
    return floats * sizeof(float) * mesh->vertex_count;
}

size_t vertex_bytes(const struct mesh *mesh)
{
    size_t bytes = 0;
    for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        bytes += attribute_bytes(mesh, attribute);
    return bytes;
}

size_t geometry_bytes(const struct mesh *mesh)
{
    return vertex_bytes(mesh) + mesh->index_count * sizeof *mesh->indices;
}
