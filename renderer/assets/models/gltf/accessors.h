/* Accessors: typed, strided and sparse views of a buffer, as floats or as indices. */
#pragma once

#include "renderer/assets/models/geometry.h"
#include "renderer/assets/models/gltf/views.h"

/* A set of the types that an accessor may have, by their number of components. */
enum { SCALAR = 1 << 1, VEC2 = 1 << 2, VEC3 = 1 << 3, VEC4 = 1 << 4, MAT4 = 1 << 16 };

/* Checked against its view, but not yet read. */
struct accessor {
    struct item item;
    size_t count, offset, stride;
    int components, component_type;
    bool normalized, sorted;
    struct gltf_view *view;
    struct stream decoded;
    const float *kept;
};

/* The accessor that `key` names, or NULL if there is none. */
struct accessor *gltf_accessor(struct gltf *gltf, const struct item *item, const char *key,
                               int types);
/* Its values as floats, valid while loading. */
struct stream gltf_accessor_stream(struct gltf *gltf, struct accessor *accessor);
/* The same, packed and finite, in the model's arena. */
const float *gltf_accessor_keep(struct gltf *gltf, struct accessor *accessor);
/* Writes its `count` values over zeros. */
bool gltf_accessor_indices(struct gltf *gltf, const struct accessor *accessor, uint32_t *indices);
