/* The state of the conversion of assimp's scene to a model. */
#pragma once

#include "renderer/assets/models/assimp/import_format.h"
#include "renderer/assets/models/loader.h"

#include <assimp/scene.h>

struct import {
    struct loader *loader;
    enum import_format format;
    const struct aiScene *scene;
    struct vec3 origin;

    const struct material *(*materials)[2]; /* by assimp's number and by having vertex colours */
    bool inverts_opacity;
    double full_color; /* of a vertex: 1, or 255 if they were written as bytes */
    struct string_set image_names;
    struct import_image **images; /* by the place of their name */
    size_t image_capacity, derived_bytes;
    bool wants_images;

    struct string_set node_names;
    size_t *named_nodes; /* the first node with each of those names */
};

static inline struct mat4 import_matrix(const struct aiMatrix4x4 *m)
{
    return mat4_from_columns(vec3(m->a1, m->b1, m->c1), vec3(m->a2, m->b2, m->c2),
                             vec3(m->a3, m->b3, m->c3), vec3(m->a4, m->b4, m->c4));
}
