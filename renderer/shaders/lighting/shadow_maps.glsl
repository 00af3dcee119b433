// Where a point lies in a light's shadow maps. plan/shadow_fit.c fits them.
#include "lighting/brdf.glsl"
#include "lighting/cube.glsl"

uniform sampler2DArrayShadow u_shadow_maps;

// enum shadow_kind
const float SHADOW_NONE = 0.0, SHADOW_PARALLEL = 1.0, SHADOW_CONE = 2.0, SHADOW_CUBE = 3.0;

// More of enum light_trait.
const int SHADOW_CASCADES = 64, SOFT_SHADOW = 128, HARD_SHADOW = 256;

#ifdef MULTISAMPLED
mat4x3 sample_positions; // those that the point being shaded stands for
#endif

bool is_parallel(KeyLight key, int traits)
{
    return (traits & POSITIONAL) == 0 || key.shadow.y == SHADOW_PARALLEL;
}

// The width of a texel of the first layer, at this point.
float shadow_texel_at(KeyLight key, int traits, vec3 position)
{
    return key.shadow.w * (is_parallel(key, traits) ? 1.0 : distance(key.light.position.xyz, position));
}

// From view space to that of the fit's matrix.
vec3 in_light_space(KeyLight key, vec4 point)
{
    return point * mat3x4(key.shadow_rows[0], key.shadow_rows[1], key.shadow_rows[2]);
}

// The finest layer that shows a point of light space: its shift, its zoom, and its number.
vec4 finest_layer(KeyLight key, int traits, vec3 p)
{
    vec4 finest = vec4(0.0, 0.0, 1.0, 0.0);
#define TRY_LAYER(i, trait)                                                                        \
    if ((traits & trait) != 0) {                                                                   \
        vec2 from_middle = abs(p.xy * key.shadow_details[i].z + key.shadow_details[i].xy);         \
        if (max(from_middle.x, from_middle.y) < 0.99 && key.shadow_details[i].z > 0.0)             \
            finest = vec4(key.shadow_details[i].xyz, float(i + 1));                                \
    }
    TRY_LAYER(0, SHADOW_DETAIL)
    TRY_LAYER(1, SHADOW_CASCADES)
    TRY_LAYER(2, SHADOW_CASCADES)
    TRY_LAYER(3, SHADOW_CASCADES)
    TRY_LAYER(4, SHADOW_CASCADES)
    return finest;
}

// x and y from 0 to 1, the layer, and the depth. The layer is negative if no map shows the point.
vec4 shadow_place(KeyLight key, int traits, vec3 p, vec4 finest)
{
    float layer = key.shadow.x + finest.w, kind = key.shadow.y;
    bool parallel = is_parallel(key, traits);
    p.xy = p.xy * finest.z + finest.xy;
    if ((traits & CUBE_SHADOW) != 0 && kind == SHADOW_CUBE) {
        layer += cube_face(p);
        p.xy *= lights.cube_scale;
    }
    bool outside = !parallel && p.z <= 0.0;
    if (!parallel)
        p = vec3(p.xy, key.shadow.z) / p.z;
    outside = outside || max(abs(p.x), abs(p.y)) > 1.0 || kind == SHADOW_NONE;
    p.xy = outside ? vec2(0.0) : p.xy; // one texel, which stays in the cache
    return vec4(p.xy * 0.5 + 0.5, outside ? -1.0 : layer, p.z);
}

// One bilinear comparison: 1 where the light arrives.
float shadow_tap(vec4 place)
{
    return max(texture(u_shadow_maps, vec4(place.xyz, saturate(place.w))), float(place.z < 0.0));
}
