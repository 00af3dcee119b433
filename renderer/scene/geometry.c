#include "renderer/scene/geometry.h"

#include "base/memory.h"
#include "renderer/assets/meshes/coarse.h"

#include <stdlib.h>

struct coarse_copy {
    int level; /* its error is 2 to this power, of the mesh's size */
    struct arena arena;
    struct mesh mesh;
    struct geometry geometry; /* zeroed if it would save little */
    struct coarse_copy *next;
};

struct geometry geometry_of(const struct mesh *mesh)
{
    static uint64_t serials;
    return (struct geometry){.mesh = mesh, .serial = ++serials};
}

static void release_own(struct geometry *geometry)
{
    if (geometry->buffers)
        geometry->release_buffers(geometry->buffers);
    free(geometry->clusters);
    free((void *)geometry->thinned.positions);
}

void geometry_release(struct geometry *geometry)
{
    for (struct coarse_copy *copy = geometry->coarse, *next; copy; copy = next) {
        next = copy->next;
        release_own(&copy->geometry);
        arena_release(&copy->arena);
        free(copy);
    }
    release_own(geometry);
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

struct geometry *geometry_coarser(struct geometry *geometry, double error)
{
    /* Beyond the coarsest, each of a crowd's small things would dwindle away. */
    enum { FEW_INDICES = 3 * 500, FINEST = -12, COARSEST = -5 };
    const struct mesh *mesh = geometry->mesh;
    struct vec3 size = box_size(mesh->bounds);
    double share = error / fmax(size.x, fmax(size.y, size.z));
    if (mesh->index_count < FEW_INDICES || !(share >= ldexp(1, FINEST)))
        return geometry;
    int level = ilogb(fmin(share, ldexp(1, COARSEST)));
    struct coarse_copy *copy = geometry->coarse;
    while (copy && copy->level != level)
        copy = copy->next;
    if (!copy) {
        copy = memory_zeroed(1, sizeof *copy);
        copy->level = level;
        copy->next = geometry->coarse;
        geometry->coarse = copy;
        if (mesh_coarsen(&copy->mesh, mesh, ldexp(1, level), &copy->arena))
            copy->geometry = geometry_of(&copy->mesh);
    }
    return copy->geometry.mesh ? &copy->geometry : geometry;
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
