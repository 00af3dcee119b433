/* A list of draws as one pass draws it: each with a shader specialised to just what it uses. */
#pragma once

#include "renderer/plan/batches.h"

enum mesh_purpose {
    MESHES_GBUFFER,      /* of a blended surface, only the solid parts */
    MESHES_BLENDED_DATA, /* to the G-buffer too, from alpha_threshold up */
    MESHES_FORWARD,      /* the parts that are not solid */
    MESHES_DEPTH,
    MESHES_SHADOW,
};

/* A choice, and its define in shaders/material. Draws that differ in these never share a shader. */
#define MESH_FIXED_CHOICES(X)                   \
    X(alpha_test, ALPHA_TEST)                   \
    X(mip_bias, MIP_BIAS)                       \
    X(relief_march, RELIEF_MARCH)               \
    X(specular_glossiness, SPECULAR_GLOSSINESS) \
    X(triangles, TRIANGLES)                     \
    X(ribbons, RIBBONS)                         \
    X(edges, EDGES)                             \
    X(points, POINTS)                           \
    LOBES(X)

/* A general shader takes these, and the maps, from each draw: see plan/variants.h. */
#define MESH_SWITCHES(X)                \
    X(cut_out, CUT_OUT)                 \
    X(fine_cuts, FINE_CUTS)             \
    X(map_transforms, MAP_TRANSFORMS)   \
    X(vertex_colors, VERTEX_COLORS)     \
    X(alpha_blend, ALPHA_BLEND)         \
    X(solid_parts, SOLID_PARTS)         \
    X(premultiplied, PREMULTIPLIED)     \
    X(vertex_normals, VERTEX_NORMALS)   \
    X(vertex_tangents, VERTEX_TANGENTS) \
    X(paint_is_encoded, PAINT_IS_ENCODED)

/* plan/variants.c has a rule for each of these. */
#define MESH_OTHER_CHOICES(X)                                 \
    X(occlusion_in_roughness_map, OCCLUSION_IN_ROUGHNESS_MAP) \
    X(sharp_color_map, SHARP_COLOR_MAP)                       \
    X(general, GENERAL)

#define MESH_CHOICES(X) MESH_FIXED_CHOICES(X) MESH_SWITCHES(X) MESH_OTHER_CHOICES(X)

/* It has no padding, so memcmp compares two. */
struct mesh_variant {
    bool maps[MAP_COUNT];
#define X(member, define) bool member;
    MESH_CHOICES(X)
#undef X
    uint8_t relief_lights; /* that cast shadows within it */
};

struct mesh_call {
    struct batch batch;
    const struct placed_draw *placed; /* its first, which stands for all */
    struct mesh_variant variant;
    float alpha_cutoff;
};

struct mesh_use {
    enum mesh_purpose purpose;
    bool one_of_several; /* samples, each of which has a mipmap bias */
    float alpha_threshold;
    int relief_lights;
};

struct mesh_list {
    struct mesh_use use;
    struct mesh_call *calls;
    size_t count;
};

/* MESHES_DEPTH takes only the triangles that have no holes. The result lives in `arena`. */
const struct mesh_list *mesh_list_of(const struct draw_list *draws, struct mesh_use use,
                                     struct arena *arena);
