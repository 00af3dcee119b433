/* Geometry as the renderer draws it, and the shapes that a job can name. No GL. */
#pragma once

#include "base/linalg.h"
#include "protocol/job.h"
#include "renderer/assets/files.h"

enum topology {
    TOPOLOGY_TRIANGLES,
    TOPOLOGY_LINES,
    TOPOLOGY_POINTS,
    TOPOLOGY_RIBBONS /* see ribbons.h */
};

enum attribute {
    ATTRIBUTE_POSITION, /* 3 floats a vertex; the only one that is never NULL */
    ATTRIBUTE_NORMAL,   /* 3; without them, triangles are flat-shaded and the rest is unlit */
    ATTRIBUTE_TANGENT,  /* 4, as in glTF; without them, the shader derives a frame from the UVs */
    ATTRIBUTE_UV0,      /* 2, with v = 0 at an image's top row */
    ATTRIBUTE_UV1,      /* 2 */
    ATTRIBUTE_COLOR,    /* 4, linear RGBA */
    ATTRIBUTE_COUNT
};

static inline int attribute_components(enum attribute attribute)
{
    static const int components[ATTRIBUTE_COUNT] = {3, 3, 4, 2, 2, 4};
    return components[attribute];
}

/* Every number is finite and every index in range. Front faces wind counter-clockwise. */
struct mesh {
    enum topology topology;
    size_t vertex_count, index_count; /* both above 0 */
    const float *attributes[ATTRIBUTE_COUNT];
    const uint32_t *indices;      /* a plain list: no strips, loops or fans */
    const uint32_t *file_numbers; /* of its triangles; NULL if they are in the file's order */
    const char *name;             /* in its file; may be NULL */
    struct box bounds;
    struct vec3 origin; /* of an inline mesh: what its positions are relative to */
};

/* A float far from zero cannot hold millimetres, so positions in map coordinates are kept relative
 * to the nearest point of their bounds. For all others this is zero. */
struct vec3 mesh_origin_for(struct box bounds);

/* The box around the positions. */
struct box mesh_measure(const struct mesh *mesh);

/* A shape with normals, UVs and tangents, in `arena`. */
struct mesh mesh_from_shape(enum shape shape, int segments, struct arena *arena);
