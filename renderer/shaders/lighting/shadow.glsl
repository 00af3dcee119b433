// The share of a light that reaches a point, by its shadow map.
#include "lighting/shadow_maps.glsl"
#include "lighting/shadow_soft.glsl"

KeyLight first_key_light()
{
    mat4 shadow = key0_shadow();
    KeyLight key = lights.keys[0];
    key.light = light_from_columns(key0());
    key.shadow_rows = vec4[](shadow[0], shadow[1], shadow[2]);
    key.shadow = shadow[3];
    return key;
}

// Lifted off the surface by about a texel, whatever a texel measures here.
vec4 lifted_place(KeyLight key, int traits, Shading s, vec3 position)
{
    vec4 finest = finest_layer(key, traits, in_light_space(key, vec4(position, 1.0)));
    position += s.normal * 1.2 * shadow_texel_at(key, traits, s.position) / finest.z;
    return shadow_place(key, traits, in_light_space(key, vec4(position, 1.0)), finest);
}

// Four bilinear comparisons make a tent three texels wide. In a pixel that is shaded once for four
// samples, each is made at one of them, which smooths a shadow's edge at no cost in texels.
float hard_shadow_visibility(KeyLight key, int traits, Shading s)
{
#ifdef MULTISAMPLED
    // The pixel's one normal already dims the light at a curved surface's terminator.
    vec3 lift = s.normal * 0.1 * distance(sample_positions[0], sample_positions[3]);
#define TAP_PLACE(i) lifted_place(key, traits, s, sample_positions[i] + lift)
#else
    vec4 place = lifted_place(key, traits, s, s.position);
#define TAP_PLACE(i) place
#endif
    vec3 step = vec3(0.5, -0.5, 0.0) * ground_and_shadow_texel().w;
    return 0.25 * (shadow_tap(TAP_PLACE(0) + step.xxzz) + shadow_tap(TAP_PLACE(1) + step.xyzz) +
                   shadow_tap(TAP_PLACE(2) + step.yxzz) + shadow_tap(TAP_PLACE(3) + step.yyzz));
}

float shadow_visibility(KeyLight key, int traits, Shading s)
{
#ifdef SOFT_SHADOWS
    if ((traits & SOFT_SHADOW) != 0) {
        if ((traits & HARD_SHADOW) == 0 || key.shadow_source.x > 0.0)
            return soft_shadow_visibility(key, traits, s);
    }
#endif
    return hard_shadow_visibility(key, traits, s);
}
