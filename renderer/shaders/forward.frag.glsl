// Blended surfaces: lit and tone-mapped like the G-buffer, then laid over it, premultiplied.
// lint: TRIANGLES COLOR_MAP KEY_LIGHT_0=2 TILED_LIGHTS=5 AMBIENT ENVIRONMENT RADIANCE ALPHA_BLEND
// lint: VERTEX_NORMALS GLASS OPACITY_MAP ROUGHNESS_MAP OCCLUSION_IN_ROUGHNESS_MAP AMBIENT
#include "material.glsl"
#include "shade.glsl"

layout(location = 0) out vec4 o_color;
#ifdef RADIANCE
layout(location = 1) out vec4 o_radiance;
#endif

void main()
{
    Material material = material_at_fragment();
    material.surface.normal = unit(material.surface.normal);
    Shading shading = shading_of(material.surface, v_position, gl_FragCoord.xy);
    vec3 base = material.paint.color;
    float opacity = 1.0, diffuse_share = 1.0;
#ifdef GLASS
    // One alpha can neither tint nor blur what is behind. So only the grey part of the colour
    // lets light through, less so if it is rough, and the rest is scattered.
    float grazing = pow(1.0 - shading.n_dot_v, 5.0);
    float clear = min(base.r, min(base.g, base.b)) / max(largest(base), 1e-4);
    float passing = material.transmission * mix(0.55, 1.0, clear) *
                    (1.0 - 0.6 * material.surface.roughness);
    diffuse_share = 1.0 - passing;
    opacity = 1.0 - passing * largest(base) * (1.0 - shading.metallic) * 0.96 * (1.0 - grazing);
#endif

    vec3 hidden;
    Reflection direct =
        direct_reflection(shading, gl_FragCoord.xy, material.relief_shadows, hidden);
    vec3 light = base * direct.tinted * mix(diffuse_share, 1.0, shading.metallic) + direct.plain +
                 material.emission;
#ifdef AMBIENT
    light += ambient_reflection(shading, base, material.surface.roughness, diffuse_share) *
             material.paint.occlusion;
#endif

    vec4 radiance = vec4(min(light, 1e30), opacity);
    vec3 shown = tone_map(min(light * lights.exposure, 1e30));
    vec4 color = vec4(shown, max(opacity, largest(shown))); // a highlight must survive straight alpha
    if (material.surface.flag == MATERIAL_UNLIT)
        color = radiance = vec4(base, 1.0) * opacity;
#ifdef ALPHA_BLEND
    color *= material.alpha;
    radiance *= material.alpha;
#endif
    o_color = color;
#ifdef RADIANCE
    o_radiance = radiance;
#endif
}
