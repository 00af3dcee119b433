// Looks a point up in a light's shadow map. plan/shadows.c fits the maps.
#include "lighting/brdf.glsl"
#include "lighting/cube.glsl"

uniform sampler2DArrayShadow u_shadow_maps;

// enum shadow_kind
const float SHADOW_NONE = 0.0, SHADOW_PARALLEL = 1.0, SHADOW_CONE = 2.0, SHADOW_CUBE = 3.0;

#ifdef MULTISAMPLED
mat4x3 sample_positions; // those that the point being shaded stands for
#endif

// Where a point lies in the light's maps: x and y from 0 to 1, the layer, and the depth. The layer
// is negative if they do not show it.
vec4 shadow_place(KeyLight key, int traits, Shading s, vec3 position)
{
    float layer = key.shadow.x, kind = key.shadow.y;
    bool parallel = (traits & POSITIONAL) == 0 || kind == SHADOW_PARALLEL;
    // Lifted off the surface by about a texel, whatever a texel measures here.
    float texel = key.shadow.w * (parallel ? 1.0 : distance(key.light.position.xyz, s.position));
    mat3x4 to_map = mat3x4(key.shadow_rows[0], key.shadow_rows[1], key.shadow_rows[2]);
    vec3 p = vec4(position + s.normal * 1.2 * texel, 1.0) * to_map;
    if ((traits & SHADOW_DETAIL) != 0 && key.shadow_detail.z > 0.0) {
        vec3 fine = vec4(position + s.normal * 1.2 * texel / key.shadow_detail.z, 1.0) * to_map;
        fine.xy = fine.xy * key.shadow_detail.z + key.shadow_detail.xy;
        if (max(abs(fine.x), abs(fine.y)) < 0.99) {
            p = fine;
            layer++;
        }
    }
    if ((traits & CUBE_SHADOW) != 0 && kind == SHADOW_CUBE) {
        layer += cube_face(p);
        p.xy *= lights.cube_scale;
    }
    bool outside = !parallel && p.z <= 0.0;
    if (!parallel)
        p = vec3(p.xy, key.shadow.z) / p.z;
    outside = outside || max(abs(p.x), abs(p.y)) > 1.0 || kind == SHADOW_NONE;
    return vec4(p.xy * 0.5 + 0.5, outside ? -1.0 : layer, saturate(p.z));
}

float shadow_tap(vec4 place, vec2 shift)
{
    place.xy += shift * ground_and_shadow_texel().w;
    return max(texture(u_shadow_maps, place), float(place.z < 0.0));
}

// Four bilinear comparisons make a tent three texels wide. In a pixel that is shaded once for four
// samples, each is made at one of them, which smooths a shadow's edge at no cost in texels.
float shadow_visibility(KeyLight key, int traits, Shading s)
{
#ifdef MULTISAMPLED
    // The pixel's one normal already dims the light at a curved surface's terminator.
    vec3 lift = s.normal * 0.1 * distance(sample_positions[0], sample_positions[3]);
#define TAP_PLACE(i) shadow_place(key, traits, s, sample_positions[i] + lift)
#else
    vec4 place = shadow_place(key, traits, s, s.position);
#define TAP_PLACE(i) place
#endif
    const vec2 step = vec2(0.5, -0.5);
    return 0.25 * (shadow_tap(TAP_PLACE(0), step.xx) + shadow_tap(TAP_PLACE(1), step.xy) +
                   shadow_tap(TAP_PLACE(2), step.yx) + shadow_tap(TAP_PLACE(3), step.yy));
}
