// Looks a point up in a light's shadow map. plan/shadows.c fits the maps.
#include "lighting/brdf.glsl"
#include "lighting/cube.glsl"

uniform sampler2DArrayShadow u_shadow_maps;

// enum shadow_kind
const float SHADOW_NONE = 0.0, SHADOW_PARALLEL = 1.0, SHADOW_CONE = 2.0, SHADOW_CUBE = 3.0;

float shadow_visibility(KeyLight key, int traits, Shading s)
{
    float layer = key.shadow.x, kind = key.shadow.y;
    bool parallel = (traits & POSITIONAL) == 0 || kind == SHADOW_PARALLEL;
    // Lifted off the surface by about a texel, whatever a texel measures here.
    float texel = key.shadow.w * (parallel ? 1.0 : distance(key.light.position.xyz, s.position));
    mat3x4 to_map = mat3x4(key.shadow_rows[0], key.shadow_rows[1], key.shadow_rows[2]);
    vec3 p = vec4(s.position + s.normal * 1.2 * texel, 1.0) * to_map;
    if ((traits & SHADOW_DETAIL) != 0 && key.shadow_detail.z > 0.0) {
        vec3 fine = vec4(s.position + s.normal * 1.2 * texel / key.shadow_detail.z, 1.0) * to_map;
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

    // Four bilinear comparisons make a tent three texels wide.
    vec4 at = vec4(p.xy * 0.5 + 0.5, layer, saturate(p.z));
    vec3 step = vec3(0.5, -0.5, 0.0) * ground_and_shadow_texel().w;
    float lit = texture(u_shadow_maps, at + step.xxzz) + texture(u_shadow_maps, at + step.xyzz) +
                texture(u_shadow_maps, at + step.yxzz) + texture(u_shadow_maps, at + step.yyzz);
    return outside ? 1.0 : 0.25 * lit;
}
