/* The factors and maps of a material, one row each. From a row follow its job field, its members in
 * struct job_material and struct material, its reading from glTF, and its names in shaders (see
 * renderer/shaders/material/parameters.glsl). The shader build reads this file: a row keeps its
 * first three arguments on its first line. After a change, `make update-job-docs`. */
#pragma once

#include "protocol/lobes.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* clang-format off */

/* FACTOR(NUMBER, RGB or RGBA, name, default, least, most, doc, more of struct material_factor_row)
 * A colour is linear, and has the default in each component. */
#define CORE_FACTORS(FACTOR)                                                                       \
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
    FACTOR(NUMBER, clearcoat_normal_scale, 1, -INFINITY, INFINITY,                                 \
           "`normal_scale` for the clear coat",                                                    \
           .lobes = LOBE_CLEARCOAT,                                                                \
           .gltf = {"KHR_materials_clearcoat", "clearcoatNormalTexture", "scale"})

/* Those of glTF's material extensions. */
#define LOBE_FACTORS(FACTOR)                                                                       \
    FACTOR(NUMBER, ior, 1.5, 0, INFINITY,                                                          \
           "Index of refraction, from 1 up. 0 stands for an infinite one",                         \
           .lobes = LOBE_SPECULAR, GLTF_IN(ior, "ior"))                                            \
    FACTOR(NUMBER, specular, 1, 0, 1, "Strength of a dielectric's reflection",                     \
           .lobes = LOBE_SPECULAR, GLTF_IN(specular, "specularFactor"))                            \
    FACTOR(RGB, specular_color, 1, 0, INFINITY, "Tints that reflection head on; may exceed 1",     \
           .lobes = LOBE_SPECULAR, GLTF_IN(specular, "specularColorFactor"))                       \
    FACTOR(NUMBER, transmission, 0, 0, 1, "The share of light that passes, as through glass",      \
           .lobes = LOBE_TRANSMISSION, GLTF_IN(transmission, "transmissionFactor"))                \
    FACTOR(NUMBER, thickness, 0, 0, INFINITY,                                                      \
           "Of the body, in the mesh's units. 0 is a thin wall, which does not refract",           \
           .lobes = LOBE_VOLUME, GLTF_IN(volume, "thicknessFactor"))                               \
    FACTOR(RGB, attenuation_color, 1, 0, 1, "What white becomes over `attenuation_distance`",      \
           .lobes = LOBE_VOLUME, GLTF_IN(volume, "attenuationColor"))                              \
    FACTOR(NUMBER, attenuation_distance, 0, 0, INFINITY,                                           \
           "Metres within the body. 0 stands for no attenuation",                                  \
           .lobes = LOBE_VOLUME, GLTF_IN(volume, "attenuationDistance"))                           \
    FACTOR(NUMBER, dispersion, 0, 0, INFINITY,                                                     \
           "How far a body parts the colours: 20 / Abbe number",                                   \
           .lobes = LOBE_VOLUME, GLTF_IN(dispersion, "dispersion"))                                \
    FACTOR(NUMBER, diffuse_transmission, 0, 0, 1,                                                  \
           "The share of light that is scattered out of the far side, as by a leaf",               \
           .lobes = LOBE_DIFFUSE_TRANSMISSION,                                                     \
           GLTF_IN(diffuse_transmission, "diffuseTransmissionFactor"))                             \
    FACTOR(RGB, diffuse_transmission_color, 1, 0, 1, "Tints that light",                           \
           .lobes = LOBE_DIFFUSE_TRANSMISSION,                                                     \
           GLTF_IN(diffuse_transmission, "diffuseTransmissionColorFactor"))                        \
    FACTOR(NUMBER, clearcoat, 0, 0, 1, "Strength of a layer of varnish",                           \
           .lobes = LOBE_CLEARCOAT, GLTF_IN(clearcoat, "clearcoatFactor"))                         \
    FACTOR(NUMBER, clearcoat_roughness, 0, 0, 1, "Roughness of the varnish",                       \
           .lobes = LOBE_CLEARCOAT, GLTF_IN(clearcoat, "clearcoatRoughnessFactor"))                \
    FACTOR(RGB, sheen_color, 0, 0, 1, "Colour of a cloth's fibres; black is none",                 \
           .lobes = LOBE_SHEEN, GLTF_IN(sheen, "sheenColorFactor"))                                \
    FACTOR(NUMBER, sheen_roughness, 0, 0, 1, "How far the sheen spreads from the rim",             \
           .lobes = LOBE_SHEEN, GLTF_IN(sheen, "sheenRoughnessFactor"))                            \
    FACTOR(NUMBER, iridescence, 0, 0, 1, "Strength of a thin film, as of soap or oil",             \
           .lobes = LOBE_IRIDESCENCE, GLTF_IN(iridescence, "iridescenceFactor"))                   \
    FACTOR(NUMBER, iridescence_ior, 1.3, 1, INFINITY, "The film's index of refraction",            \
           .lobes = LOBE_IRIDESCENCE, GLTF_IN(iridescence, "iridescenceIor"))                      \
    FACTOR(NUMBER, iridescence_thickness_minimum, 100, 0, INFINITY,                                \
           "The film's nanometres where its map is 0",                                             \
           .lobes = LOBE_IRIDESCENCE, GLTF_IN(iridescence, "iridescenceThicknessMinimum"))         \
    FACTOR(NUMBER, iridescence_thickness_maximum, 400, 0, INFINITY,                                \
           "The film's nanometres where its map is 1, or without one",                             \
           .lobes = LOBE_IRIDESCENCE, GLTF_IN(iridescence, "iridescenceThicknessMaximum"))         \
    FACTOR(NUMBER, anisotropy, 0, 0, 1, "How far highlights stretch, as on brushed metal",         \
           .lobes = LOBE_ANISOTROPY, GLTF_IN(anisotropy, "anisotropyStrength"))                    \
    FACTOR(NUMBER, anisotropy_rotation, 0, -INFINITY, INFINITY,                                    \
           "Their direction: radians anticlockwise from that of u",                                \
           .lobes = LOBE_ANISOTROPY, GLTF_IN(anisotropy, "anisotropyRotation"))

/* MAP(slot, name, shader define, doc, more of struct material_map_row) */
#define CORE_MAPS(MAP)                                                                             \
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
    MAP(MAP_OPACITY, opacity_map, OPACITY_MAP, "Red multiplies alpha",                             \
        .gltf = {GLTF_OWN_CODE}, .also_unlit = true)                                               \
    MAP(MAP_HEIGHT, height_map, RELIEF, "Relief in red; a job's height_map or depth_map",          \
        .gltf = {GLTF_OWN_CODE}, .also_unlit = true)

/* The later rows are the first to go on a device with few samplers. */
#define LOBE_MAPS(MAP)                                                                             \
    MAP(MAP_TRANSMISSION, transmission_map, TRANSMISSION_MAP, "`transmission` in red",             \
        GLTF_IN(transmission, "transmissionTexture"),                                              \
        .lobes = LOBE_TRANSMISSION, .multiplies = {FACTOR_ROW(transmission)})                      \
    MAP(MAP_THICKNESS, thickness_map, THICKNESS_MAP, "`thickness` in green",                       \
        GLTF_IN(volume, "thicknessTexture"),                                                       \
        .lobes = LOBE_VOLUME, .multiplies = {FACTOR_ROW(thickness)})                               \
    MAP(MAP_CLEARCOAT, clearcoat_map, CLEARCOAT_MAP, "`clearcoat` in red",                         \
        GLTF_IN(clearcoat, "clearcoatTexture"),                                                    \
        .lobes = LOBE_CLEARCOAT, .multiplies = {FACTOR_ROW(clearcoat)})                            \
    MAP(MAP_CLEARCOAT_ROUGHNESS, clearcoat_roughness_map, CLEARCOAT_ROUGHNESS_MAP,                 \
        "`clearcoat_roughness` in green",                                                          \
        GLTF_IN(clearcoat, "clearcoatRoughnessTexture"),                                           \
        .lobes = LOBE_CLEARCOAT, .multiplies = {FACTOR_ROW(clearcoat_roughness)})                  \
    MAP(MAP_CLEARCOAT_NORMAL, clearcoat_normal_map, CLEARCOAT_NORMAL_MAP,                          \
        "The varnish's own normals; it ignores `normal_map`",                                      \
        GLTF_IN(clearcoat, "clearcoatNormalTexture"),                                              \
        .lobes = LOBE_CLEARCOAT)                                                                   \
    MAP(MAP_SHEEN_COLOR, sheen_color_map, SHEEN_COLOR_MAP, "`sheen_color` (sRGB)",                 \
        GLTF_IN(sheen, "sheenColorTexture"),                                                       \
        .lobes = LOBE_SHEEN, .srgb = true, .multiplies = {FACTOR_ROW(sheen_color)})                \
    MAP(MAP_SHEEN_ROUGHNESS, sheen_roughness_map, SHEEN_ROUGHNESS_MAP,                             \
        "`sheen_roughness` in alpha",                                                              \
        GLTF_IN(sheen, "sheenRoughnessTexture"),                                                   \
        .lobes = LOBE_SHEEN, .multiplies = {FACTOR_ROW(sheen_roughness)})                          \
    MAP(MAP_SPECULAR, specular_map, SPECULAR_MAP, "`specular` in alpha",                           \
        GLTF_IN(specular, "specularTexture"),                                                      \
        .lobes = LOBE_SPECULAR, .multiplies = {FACTOR_ROW(specular)})                              \
    MAP(MAP_SPECULAR_COLOR, specular_color_map, SPECULAR_COLOR_MAP, "`specular_color` (sRGB)",     \
        GLTF_IN(specular, "specularColorTexture"),                                                 \
        .lobes = LOBE_SPECULAR, .srgb = true, .multiplies = {FACTOR_ROW(specular_color)})          \
    MAP(MAP_IRIDESCENCE, iridescence_map, IRIDESCENCE_MAP, "`iridescence` in red",                 \
        GLTF_IN(iridescence, "iridescenceTexture"),                                                \
        .lobes = LOBE_IRIDESCENCE, .multiplies = {FACTOR_ROW(iridescence)})                        \
    MAP(MAP_IRIDESCENCE_THICKNESS, iridescence_thickness_map, IRIDESCENCE_THICKNESS_MAP,           \
        "The film's thickness in green",                                                           \
        GLTF_IN(iridescence, "iridescenceThicknessTexture"),                                       \
        .lobes = LOBE_IRIDESCENCE)                                                                 \
    MAP(MAP_ANISOTROPY, anisotropy_map, ANISOTROPY_MAP,                                            \
        "The direction in red and green, and `anisotropy` in blue",                                \
        GLTF_IN(anisotropy, "anisotropyTexture"),                                                  \
        .lobes = LOBE_ANISOTROPY, .multiplies = {FACTOR_ROW(anisotropy)})                          \
    MAP(MAP_DIFFUSE_TRANSMISSION, diffuse_transmission_map, DIFFUSE_TRANSMISSION_MAP,              \
        "`diffuse_transmission` in alpha",                                                         \
        GLTF_IN(diffuse_transmission, "diffuseTransmissionTexture"),                               \
        .lobes = LOBE_DIFFUSE_TRANSMISSION, .multiplies = {FACTOR_ROW(diffuse_transmission)})      \
    MAP(MAP_DIFFUSE_TINT, diffuse_transmission_color_map, DIFFUSE_TRANSMISSION_COLOR_MAP,          \
        "`diffuse_transmission_color` (sRGB)",                                                     \
        GLTF_IN(diffuse_transmission, "diffuseTransmissionColorTexture"),                          \
        .lobes = LOBE_DIFFUSE_TRANSMISSION, .srgb = true,                                          \
        .multiplies = {FACTOR_ROW(diffuse_transmission_color)})

/* clang-format on */

#define JOB_FACTORS(FACTOR) CORE_FACTORS(FACTOR) LOBE_FACTORS(FACTOR)
#define JOB_MAPS(MAP) CORE_MAPS(MAP) LOBE_MAPS(MAP)
/* In the order of the rows above, by which shaders count. */
#define MATERIAL_FACTORS(FACTOR) CORE_FACTORS(FACTOR) MODEL_FACTORS(FACTOR) LOBE_FACTORS(FACTOR)
#define MATERIAL_MAPS(MAP) CORE_MAPS(MAP) MODEL_MAPS(MAP) LOBE_MAPS(MAP)

/* Where a glTF material has it: `key` in `object` in `extension`. The first two may be NULL. */
struct gltf_place {
    const char *extension, *object, *key;
};
#define GLTF_PBR_OBJECT "pbrMetallicRoughness"
#define GLTF_PBR .object = GLTF_PBR_OBJECT
#define GLTF_SPECULAR_GLOSSINESS "KHR_materials_pbrSpecularGlossiness"
#define GLTF_IN(material_extension, name) \
    .gltf = {"KHR_materials_" #material_extension, .key = (name)}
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
    unsigned lobes;     /* the one that it describes, if any */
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
    unsigned lobes; /* the one that it describes, if any */
    /* A job that gives the map without these means it as it is, so they become 1. */
    const struct material_factor_row *multiplies[2];
    struct gltf_place gltf;
};

extern const struct material_map_row material_map_rows[MAP_COUNT];
