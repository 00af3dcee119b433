/* The factors and maps of a material, one row each. From a row follow its job field, its members in
 * struct job_material and struct material, its reading from glTF, and its names in shaders (see
 * renderer/shaders/material/parameters.glsl). The shader build reads this file: a row keeps its
 * first three arguments on its first line. After a change, `make update-job-docs`. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* clang-format off */

/* FACTOR(NUMBER, RGB or RGBA, name, default, least, most, doc, more of struct material_factor_row)
 * A colour is linear, and has the default in each component. */
#define JOB_FACTORS(FACTOR)                                                                        \
    FACTOR(RGBA, color, 1, 0, 1, "Base colour, with alpha",                                        \
           .gltf = {GLTF_PBR, "baseColorFactor"}, .also_unlit = true)                              \
    FACTOR(NUMBER, metallic, 0, 0, 1, "0 is a dielectric and 1 a metal",                           \
           .gltf = {GLTF_PBR, "metallicFactor"}, .one_in_models = true, .also_unlit = true)        \
    FACTOR(NUMBER, roughness, 0.5, 0, 1, "0 is a mirror and 1 is matt",                            \
           .gltf = {GLTF_PBR, "roughnessFactor"}, .one_in_models = true, .also_unlit = true)       \
    FACTOR(RGB, emission, 0, 0, INFINITY, "Radiance that the surface gives off; may exceed 1",     \
           .gltf = {GLTF_OWN_CODE})

/* Those that only a model can give. */
#define MODEL_FACTORS(FACTOR)                                                                      \
    FACTOR(NUMBER, normal_scale, 1, -INFINITY, INFINITY, "Multiplies the normal map's x and y",    \
           .gltf = {.object = "normalTexture", "scale"})                                           \
    FACTOR(NUMBER, occlusion_strength, 1, 0, 1, "How much of the occlusion map applies",           \
           .gltf = {.object = "occlusionTexture", "strength"})                                     \
    FACTOR(RGB, glossy_color, 1, 0, 1, "The specular colour, if `specular_glossiness`",            \
           .gltf = {GLTF_SPECULAR_GLOSSINESS, .key = "specularFactor"}, .also_unlit = true)        \
    FACTOR(NUMBER, glossiness, 1, 0, 1, "1 - roughness, if `specular_glossiness`",                 \
           .gltf = {GLTF_SPECULAR_GLOSSINESS, .key = "glossinessFactor"}, .also_unlit = true)      \
    FACTOR(NUMBER, transmission, 0, 0, 1, "The share of light that glass lets through",            \
           .gltf = {"KHR_materials_transmission", .key = "transmissionFactor"})

/* MAP(slot, name, shader define, doc, more of struct material_map_row) */
#define JOB_MAPS(MAP)                                                                              \
    MAP(MAP_COLOR, color_map, COLOR_MAP, "Base colour (sRGB) and alpha",                           \
        .gltf = {GLTF_PBR, "baseColorTexture"}, .srgb = true, .also_unlit = true)                  \
    MAP(MAP_METALLIC_ROUGHNESS, metallic_roughness_map, ROUGHNESS_MAP,                             \
        "Roughness in green and metallic in blue",                                                 \
        .gltf = {GLTF_PBR, "metallicRoughnessTexture"},                                            \
        .multiplies = {FACTOR_ROW(metallic), FACTOR_ROW(roughness)})                               \
    MAP(MAP_NORMAL, normal_map, NORMAL_MAP, "Tangent-space normals, with green up as in glTF",     \
        .gltf = {.key = "normalTexture"})                                                          \
    MAP(MAP_OCCLUSION, occlusion_map, OCCLUSION_MAP, "Ambient occlusion in red",                   \
        .gltf = {.key = "occlusionTexture"})                                                       \
    MAP(MAP_EMISSION, emission_map, EMISSION_MAP, "Emitted colour (sRGB)",                         \
        .gltf = {.key = "emissiveTexture"}, .srgb = true, .multiplies = {FACTOR_ROW(emission)})

/* Those without one job field of their own. */
#define MODEL_MAPS(MAP)                                                                            \
    MAP(MAP_OPACITY, opacity_map, OPACITY_MAP, "Red multiplies alpha, or glass's transmission",    \
        .gltf = {GLTF_OWN_CODE}, .also_unlit = true)                                               \
    MAP(MAP_HEIGHT, height_map, RELIEF, "Relief in red; a job's height_map or depth_map",          \
        .gltf = {GLTF_OWN_CODE}, .also_unlit = true)

/* clang-format on */

#define MATERIAL_FACTORS(FACTOR) JOB_FACTORS(FACTOR) MODEL_FACTORS(FACTOR)
#define MATERIAL_MAPS(MAP) JOB_MAPS(MAP) MODEL_MAPS(MAP)

/* Where a glTF material has it: `key` in `object` in `extension`. The first two may be NULL. */
struct gltf_place {
    const char *extension, *object, *key;
};
#define GLTF_PBR_OBJECT "pbrMetallicRoughness"
#define GLTF_PBR .object = GLTF_PBR_OBJECT
#define GLTF_SPECULAR_GLOSSINESS "KHR_materials_pbrSpecularGlossiness"
#define GLTF_OWN_CODE .key = NULL

/* Factors */

#define AS_FACTOR_NUMBER(kind, name, ...) FACTOR_##name,
enum material_factor { MATERIAL_FACTORS(AS_FACTOR_NUMBER) FACTOR_COUNT };

#define NUMBER_FLOATS(name) float name;
#define RGB_FLOATS(name) float name[3];
#define RGBA_FLOATS(name) float name[4];
#define AS_FLOATS(kind, name, ...) kind##_FLOATS(name)
struct material_factors {
    MATERIAL_FACTORS(AS_FLOATS)
};

/* Rounded up to whole vec4s, as shaders take them. */
enum { FACTOR_FLOATS = (sizeof(struct material_factors) / sizeof(float) + 3) / 4 * 4 };

struct material_factor_row {
    int first, count; /* among the floats of struct material_factors */
    float initial, min, max;
    bool one_in_models; /* the default in a model is 1, whatever it is in a job */
    bool also_unlit;    /* an unlit material has it too */
    struct gltf_place gltf;
};

extern const struct material_factor_row material_factor_rows[FACTOR_COUNT];
#define FACTOR_ROW(name) (&material_factor_rows[FACTOR_##name])

/* Maps */

#define AS_MAP_SLOT(slot, ...) slot,
enum map_slot { MATERIAL_MAPS(AS_MAP_SLOT) MAP_COUNT };

struct material_map_row {
    const char *name, *sampler;
    const char *define; /* of the shaders that read it */
    bool srgb, also_unlit;
    /* A job that gives the map without these means it as it is, so they become 1. */
    const struct material_factor_row *multiplies[2];
    struct gltf_place gltf;
};

extern const struct material_map_row material_map_rows[MAP_COUNT];
