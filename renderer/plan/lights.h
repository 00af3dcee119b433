/* A frame's lights, sorted by how they reach a pixel:
 *
 * - Key lights are uniforms, and every pixel evaluates them: those with shadows, those that
 *   parallax shadows follow, and as many others without a range as keep them to four.
 * - Unbounded lights are the other ones without a range. Every pixel loops over them.
 * - Local lights have a range, and reach only their tiles or the pixels in their volume. */
#pragma once

#include "renderer/plan/request.h"

/* The structs of shaders/light.glsl. In the table, a fourth texel has the sphere around a light. */
struct shader_light {
    float position[4], color[4], cone[4];
};

enum { MOST_SHADOW_DETAILS = 5 };

struct shader_key_light {
    struct shader_light light;
    float shadow_rows[3][4];
    float first_layer, shadow_kind, shadow_near, shadow_texel;
    float shadow_details[MOST_SHADOW_DETAILS][4];
    float shadow_source[4], shadow_ceiling[4];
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
    TRAIT_SHADOW_CASCADES = 64,
    TRAIT_SOFT_SHADOW = 128,
    TRAIT_HARD_SHADOW = 256,
};

struct local_light {
    struct shader_light light;
    struct vec3 center; /* of a sphere around all that it reaches, in view space */
    double radius;
    struct rect rect;
};

enum local_method { LOCAL_NONE, LOCAL_TILES, LOCAL_COMPUTED_TILES, LOCAL_VOLUMES };

struct lights {
    const struct job_light *key_sources[MOST_KEY_LIGHTS];
    struct shader_key_light keys[MOST_KEY_LIGHTS];
    int key_traits[MOST_KEY_LIGHTS];
    int key_count;
    int relief_count; /* the first key lights */
    float shadow_texel, cube_scale;

    struct shader_light *unbounded;
    struct local_light *locals;
    size_t unbounded_count, local_count;
    int unbounded_traits, local_traits;
    enum local_method method; /* for the G-buffer: see choices.c */
    int tile_shift;           /* a tile has 2 to this power pixels a side */

    bool ambient, hemispheres; /* there is light from all around; and sky and ground differ */
};

/* Sorts the job's and the models' lights into a zeroed struct, and drops those that reach nothing
 * in view. The lists live in `arena`. */
bool lights_sort(struct lights *lights, const struct plan_request *request, const struct view *view,
                 struct arena *arena, struct string_set *warnings, struct error *err);

/* Of all the key lights that have shadow maps. */
static inline int lights_shadow_traits(const struct lights *lights)
{
    int traits = 0;
    for (int i = 0; i < lights->key_count; i++)
        if (lights->key_traits[i] & (TRAIT_FLAT_SHADOW | TRAIT_CUBE_SHADOW))
            traits |= lights->key_traits[i];
    return traits;
}

/* The tiles that these pixels lie in. */
static inline struct rect tiles_of(struct rect pixels, int shift)
{
    return (struct rect){pixels.left >> shift, pixels.top >> shift,
                         ((pixels.right - 1) >> shift) + 1, ((pixels.bottom - 1) >> shift) + 1};
}
