/* A frame's lights, sorted by how they reach a pixel:
 *
 * - Key lights are uniforms, and every pixel evaluates them: those with shadows, those that
 *   parallax shadows follow, and as many others without a range as keep them to four.
 * - Unbounded lights are the other ones without a range. Every pixel loops over them.
 * - Local lights have a range, and reach only their tiles or the pixels in their volume. */
#pragma once

#include "renderer/gl/program.h"
#include "renderer/gl/target.h"

struct frame;

/* The structs of shaders/light.glsl. In the table, a fourth texel has the sphere around a light. */
struct shader_light {
    float position[4], color[4], cone[4];
};

struct shader_key_light {
    struct shader_light light;
    float shadow_rows[3][4];
    float first_layer, shadow_kind, shadow_near, shadow_texel;
    float shadow_detail[4];
};

enum { MOST_KEY_LIGHTS = 40, UNROLLED_KEY_LIGHTS = 4 };

/* What the lights of a loop may be; the shader leaves out the code for the rest. */
enum light_trait {
    TRAIT_POSITIONAL = 1,
    TRAIT_DIRECTIONAL = 2,
    TRAIT_SPOT = 4,
    TRAIT_FLAT_SHADOW = 8,
    TRAIT_CUBE_SHADOW = 16,
    TRAIT_SHADOW_DETAIL = 32,
};

struct local_light {
    struct shader_light light;
    struct vec3 center; /* of a sphere around all that it reaches, in view space */
    double radius;
    struct rect rect;
};

struct lights {
    const struct job_light *key_sources[MOST_KEY_LIGHTS];
    struct shader_key_light keys[MOST_KEY_LIGHTS];
    int key_traits[MOST_KEY_LIGHTS];
    int key_count;
    int shadowed_count;
    int relief_count; /* the first key lights */
    float shadow_texel, cube_scale;

    struct shader_light *unbounded;
    struct local_light *locals;
    size_t unbounded_count, local_count;
    int unbounded_traits, local_traits;
    bool by_volumes;

    struct target *table;        /* the unbounded lights, then the local ones */
    struct target *tile_lists;   /* see tiles.c */
    struct target *volume_light; /* what the volumes add up to */
    int tile_shift, tile_columns;
    /* For each band of rows, a rectangle as high as the band around the tiles that have lights. */
    struct rect *lit_bands;
    int band_count;
};

/* Sorts the job's and the models' lights, and drops those that reach nothing in view. No GL. */
bool lights_prepare(struct frame *frame, struct error *err);

/* After the shadow pass, which completes the key lights. */
void lights_upload(struct frame *frame);

/* How a shader gets the local lights. */
enum local_lighting { LOCAL_NONE, LOCAL_TILES, LOCAL_VOLUMES };

static inline enum local_lighting lights_for_gbuffer(const struct lights *lights)
{
    return lights->by_volumes ? LOCAL_VOLUMES : LOCAL_TILES;
}

/* For a shader that includes shade.glsl. */
void lights_define(const struct frame *frame, enum local_lighting local, struct defines *defines);
void lights_bind(struct frame *frame);

/* tiles.c: depth -> tile_lists. With `for_blended`, the lists hold at any depth. */
void pass_tiles(struct frame *frame, bool for_blended);

/* volumes.c: G-buffer -> volume_light */
void pass_volumes(struct frame *frame);

/* The unit shape of frame->light_volume. */
enum { LIGHT_VOLUME_SEGMENTS = 12 };
