/* A mesh together with its copy on the device, which is made when it is first drawn. */
#pragma once

#include "renderer/assets/meshes/clusters.h"
#include "renderer/assets/meshes/points.h"

/* What id_measure found last for an id that starts with this geometry. */
struct measured {
    struct content_key key;
    struct box bounds;
    double diameter;
};

/* What decides a geometry's ribbons: see strokes.h. */
struct ribbon_recipe {
    float edge_angle;
    int cap_points;
};

struct geometry {
    const struct mesh *mesh;
    uint64_t serial;              /* no other geometry in this process ever has it */
    struct mesh_buffers *buffers; /* see resources/mesh_buffers.h */
    void (*release_buffers)(struct mesh_buffers *buffers);
    struct cluster *clusters;   /* see geometry_clusters */
    struct point_list thinned;  /* see geometry_points */
    struct coarse_copy *coarse; /* see geometry_coarser */
    bool posed; /* so it belongs to one scene, like the last ribbons that were made of it */
    struct posed_ribbons {
        struct ribbon_recipe recipe;
        bool made;
        struct geometry *geometry;
    } posed_ribbons;
    struct measured measured;
};

/* `mesh` must outlive the result. */
struct geometry geometry_of(const struct mesh *mesh);
void geometry_release(struct geometry *geometry);

/* Of the copy on the device. */
size_t geometry_bytes(const struct mesh *mesh);
size_t vertex_bytes(const struct mesh *mesh);
size_t attribute_bytes(const struct mesh *mesh, enum attribute attribute);

/* As many as mesh_cluster_count says, made when they are first asked for. */
const struct cluster *geometry_clusters(struct geometry *geometry);

/* Every position at least once. They last as long as the geometry. */
struct point_list geometry_points(struct geometry *geometry);

/* Of triangles: one that is within about `error` of it, in its units, and may have only positions.
 * That is the geometry itself, or a copy that lasts as long. */
struct geometry *geometry_coarser(struct geometry *geometry, double error);

static inline struct index_run geometry_whole(const struct geometry *geometry)
{
    return (struct index_run){0, geometry->mesh->index_count};
}
