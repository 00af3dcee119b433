// One point of the G-buffer, lit and tone-mapped.
#include "gbuffer_read.glsl"
#include "lighting/layers.glsl"
#include "lighting/shade.glsl"
#include "lighting/ssao_texel.glsl"
#include "lobes_read.glsl"

uniform sampler2D u_volume_light;

Layers shade(vec2 pixel, vec3 position)
{
    Surface surface = read_surface(pixel);
    Shading shading = shading_of(surface, position, pixel);
    vec4 relief_shadows = vec4(0.0);
#ifdef RELIEF_TARGET
    relief_shadows = GBUFFER_FETCH(u_relief_target, pixel);
#endif
#ifdef LOBES
    prepare_lobes(read_lobes(pixel), shading,
                  surface.flag == MATERIAL_CATCHER ? vec3(1.0) : read_paint(pixel).color, surface.roughness);
#endif
    vec3 hidden;
    Reflection direct = direct_reflection(shading, pixel, relief_shadows, hidden);

    Paint paint = read_paint(pixel);
#ifdef FLAGGED
    if (surface.flag == MATERIAL_CATCHER)
        paint = Paint(vec3(1.0), 1.0);
#endif
    vec3 emission = read_emission(pixel);
#ifdef CLEARCOAT
    emission *= stack.under_coat;
#endif
    vec3 light = paint.color * direct.tinted + direct.plain + emission;
    hidden *= 0.96 / PI;
#if defined(VOLUME_LIGHTS) && !defined(TILED_LIGHTS)
    light += FETCH(u_volume_light, pixel).rgb;
#endif
#ifdef AMBIENT
    look_at_sky(shading, pixel, 64);
#if defined(OPENNESS) && defined(FLAGGED)
    open_sky.y = surface.flag == MATERIAL_CATCHER ? open_sky.x : open_sky.y;
#endif
    vec3 ambient = ambient_reflection(shading, paint.color, surface.roughness) *
                   occlusion_beyond_sky(paint.occlusion);
    hidden += ambient * (1.0 / open_sky.x - 1.0);
#ifdef SSAO
    float openness = read_ssao(pixel).y;
    hidden += ambient * (1.0 - openness);
    ambient *= openness;
#endif
    light += ambient;
#endif

    Layers layers = lit_layers(light, 1.0);
#ifdef FLAGGED
    if (surface.flag == MATERIAL_UNLIT)
        layers = unlit_layers(paint.color + emission, 1.0);
    // A catcher is a matte white surface, as opaque as the share of its light that it lost.
    if (surface.flag == MATERIAL_CATCHER)
        layers = unlit_layers(vec3(0.0), luminance(hidden) / (luminance(hidden + light) + 1e-20));
#endif
    return layers;
}
