/* Turns the vertices and indices that a reader found into a mesh that is safe and quick to draw. */
#pragma once

#include "renderer/assets/models/loader.h"

/* Up to four floats for each vertex, at any alignment. `data` is NULL if there are none. */
struct stream {
    const uint8_t *data;
    size_t stride;
    int components;
};

struct target_streams {
    struct stream offsets[ATTRIBUTE_COUNT];
};

struct influence_streams {
    struct stream joints, weights;
};

struct geometry {
    const char *place; /* for messages */
    enum topology topology;
    size_t vertex_count, index_count; /* both above 0 */
    uint32_t *indices;                /* a plain list, in range, in the model's arena; rewritten */
    struct stream attributes[ATTRIBUTE_COUNT];
    const struct target_streams *targets;
    const struct influence_streams *influences;
    size_t target_count, influence_count;
    bool weld;    /* equal vertices may be merged */
    bool reorder; /* the order of the triangles does not show */
};

static inline struct stream stream_of(const float *values, int components)
{
    return (struct stream){(const uint8_t *)values, components * sizeof(float), components};
}

/* Copies only the vertices that are used, so meshes that share a large buffer stay small. Fills in
 * the mesh, and the primitive's targets and influences. The caller has charged for the memory. */
bool geometry_build(struct loader *loader, const struct geometry *geometry, struct mesh *mesh,
                    struct primitive *primitive);
