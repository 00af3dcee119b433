#include "renderer/passes/material.h"

#include "renderer/gl/stand_in.h"

#include <assert.h>
#include <string.h>

/* The flags of the material byte: see shaders/gbuffer.glsl. */
enum { MATERIAL_CATCHER = 254, MATERIAL_UNLIT = 255 };

/* Blending two mipmaps doubles what a map costs a CPU, and shows only in the colour, where
 * read_along does it unless the filter is nearest. Several samples blend them by their biases. */
static struct sampler sampler_for(struct material_use use, const struct material_map *map,
                                  enum map_slot slot)
{
    struct sampler sampler = map->sampler;
    bool blends = slot == MAP_COLOR && !use.one_of_several && sampler.minify_nearest;
    if ((sampler.mip == MIP_LINEAR && !blends) || slot == MAP_HEIGHT)
        sampler.mip = MIP_NEAREST;
    return sampler;
}

static void set_maps(struct gl *gl, const struct surface *surface, struct material_use use)
{
    float rows[MAP_COUNT][2][4], offsets[MAP_COUNT][2];
    bool any = false;
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++) {
        if (!surface->textures[slot])
            continue;
        if (!any) {
            memset(rows, 0, sizeof rows);
            memset(offsets, 0, sizeof offsets);
        }
        any = true;
        const struct material_map *map = &surface->material.maps[slot];
        program_bind(gl, material_map_rows[slot].sampler, surface->textures[slot]->name,
                     gl_sampler(gl, sampler_for(use, map, slot)));
        for (int row = 0; row < 2; row++) {
            memcpy(&rows[slot][row][2 * map->uv_set], map->transform[row], 2 * sizeof(float));
            offsets[slot][row] = map->transform[row][2];
        }
    }
    if (!any)
        return;
    program_set(gl, "u_map_rows", (const float *)rows);
    program_set(gl, "u_map_offsets", (const float *)offsets);
}

/* A material's maps mostly agree in size and sampler, so the stand-ins take after its first. */
static void bind_stand_ins(struct gl *gl, const struct surface *surface, struct material_use use)
{
    enum map_slot first = 0;
    while (!surface->textures[first])
        first++;
    const struct texture *model = surface->textures[first];
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++) {
        const struct material_map_row *row = &material_map_rows[slot];
        if (!surface->textures[slot])
            program_bind(gl, row->sampler,
                         stand_in_like(gl, row->srgb, model->width, model->height),
                         gl_sampler(gl, sampler_for(use, &surface->material.maps[first], slot)));
    }
}

#define PLACE_OF(factor) (offsetof(struct material_factors, factor) / sizeof(float))
static_assert(PLACE_OF(occlusion_strength) < OWN_FACTOR_FLOATS, "it is the last that is changed");

void material_own_factors(float out[OWN_FACTOR_FLOATS], const struct draw *draw,
                          bool paint_is_encoded)
{
    const struct surface *surface = draw->surface;
    memcpy(out, surface->material.factors, OWN_FACTOR_FLOATS * sizeof *out);
    if (paint_is_encoded)
        memcpy(out + PLACE_OF(color), surface->encoded_color, sizeof surface->encoded_color);
    if (draw->shadow_catcher) {
        out[PLACE_OF(metallic)] = out[PLACE_OF(normal_scale)] = 0;
        out[PLACE_OF(occlusion_strength)] = 0;
        out[PLACE_OF(roughness)] = 1;
    }
    if (draw->shadow_catcher || surface->material.unlit)
        memset(out + PLACE_OF(emission), 0, sizeof surface->material.emission);
}

/* They travel as one array, so a draw pays for one uniform however many there are. */
static void set_factors(struct gl *gl, const struct draw *draw, struct material_use use)
{
    float factors[FACTOR_FLOATS];
    memcpy(factors, draw->surface->material.factors, sizeof factors);
    material_own_factors(factors, draw, use.paint_is_encoded);
    program_set(gl, "u_factors", factors);
}

void material_set(struct gl *gl, const struct draw *draw, struct material_use use)
{
    const struct surface *surface = draw->surface;
    set_maps(gl, surface, use);
    if (use.general)
        bind_stand_ins(gl, surface, use);
    set_factors(gl, draw, use);
    float flag = draw->shadow_catcher ? MATERIAL_CATCHER : draw_is_lit(draw) ? 0 : MATERIAL_UNLIT;
    PROGRAM_SET(gl, "u_cutoff_and_flag", use.alpha_cutoff, flag);
    PROGRAM_SET(gl, "u_relief", surface->height_scale, surface->white_is_deep ? 0 : 1,
                surface->white_is_deep ? 1 : -1);
    PROGRAM_SET(gl, "u_stroke", surface->point_size * use.fineness,
                surface->line_width * use.fineness / 2);
    program_set(gl, "u_uv_scale", surface->uv_scale);
}
