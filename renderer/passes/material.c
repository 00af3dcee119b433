#include "renderer/passes/material.h"

#include "base/srgb.h"

#include <string.h>

/* The flags of the material byte: see shaders/gbuffer.glsl. */
enum { MATERIAL_CATCHER = 254, MATERIAL_UNLIT = 255 };

/* Blending two mipmaps doubles what a map costs a CPU, and shows only in the colour. With several
 * samples, their different biases blend the mipmaps instead. */
static struct sampler sampler_for(struct material_use use, const struct material_map *map,
                                  enum map_slot slot)
{
    struct sampler sampler = map->sampler;
    bool blends = slot == MAP_COLOR && !use.one_of_several;
    if ((sampler.mip == MIP_LINEAR && !blends) || slot == MAP_HEIGHT)
        sampler.mip = MIP_NEAREST;
    return sampler;
}

static void set_maps(struct gl *gl, const struct surface *surface, struct material_use use)
{
    static const char *const samplers[MAP_COUNT] = {
        "u_color_map",    "u_roughness_map", "u_normal_map", "u_occlusion_map",
        "u_emission_map", "u_opacity_map",   "u_height_map"};
    float rows[MAP_COUNT][2][4] = {0}, offsets[MAP_COUNT][2] = {0};
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++) {
        if (!surface->textures[slot])
            continue;
        const struct material_map *map = &surface->material.maps[slot];
        program_bind(gl, samplers[slot], surface->textures[slot]->name,
                     gl_sampler(gl, sampler_for(use, map, slot)));
        for (int row = 0; row < 2; row++) {
            memcpy(&rows[slot][row][2 * map->uv_set], map->transform[row], 2 * sizeof(float));
            offsets[slot][row] = map->transform[row][2];
        }
    }
    program_set(gl, "u_map_rows", (const float *)rows);
    program_set(gl, "u_map_offsets", (const float *)offsets);
}

void material_set(struct gl *gl, const struct draw *draw, struct material_use use)
{
    const struct surface *surface = draw->surface;
    const struct material *material = &surface->material;
    set_maps(gl, surface, use);
    float color[4];
    for (int i = 0; i < 4; i++) {
        color[i] = material->color[i];
        if (i < 3 && use.paint_is_encoded)
            color[i] = (float)srgb_encode(color[i]);
    }
    program_set(gl, "u_color", color);
    PROGRAM_SET(gl, "u_factors", material->metallic, material->roughness, material->normal_scale,
                material->occlusion_strength);
    PROGRAM_SET(gl, "u_specular_glossiness", material->specular[0], material->specular[1],
                material->specular[2], material->glossiness);
    PROGRAM_SET(gl, "u_alpha_cutoff", use.alpha_cutoff);
    PROGRAM_SET(gl, "u_transmission", material->transmission);
    PROGRAM_SET(gl, "u_relief", surface->height_scale, surface->white_is_deep ? 0 : 1,
                surface->white_is_deep ? 1 : -1);
    program_set(gl, "u_uv_scale", surface->uv_scale);
    if (draw->shadow_catcher)
        PROGRAM_SET(gl, "u_factors", 0, 1, 0, 0);
    static const float black[3];
    bool emits = !draw->shadow_catcher && !draw->surface->material.unlit;
    const float *emission = emits ? draw->surface->material.emission : black;
    float flag = draw->shadow_catcher ? MATERIAL_CATCHER : draw_is_lit(draw) ? 0 : MATERIAL_UNLIT;
    PROGRAM_SET(gl, "u_emission_and_flag", emission[0], emission[1], emission[2], flag);
}
