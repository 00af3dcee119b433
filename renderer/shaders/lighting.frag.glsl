// Lights and tone-maps the G-buffer.
// lint: KEY_LIGHT_0=2 KEY_LIGHT_1=17 KEY_LIGHT_2=5 KEY_LIGHT_3=10 MORE_KEY_LIGHTS=31 RELIEF_TARGET
// lint: TILED_LIGHTS=1 UNBOUNDED_LIGHTS=7 AMBIENT HEMISPHERES ENVIRONMENT RELAY_CONSTANTS TONE_MAP_NEUTRAL FINISH_PICTURE
// lint: VOLUME_LIGHTS SSAO AMBIENT FLAGGED EMISSION_TARGET RADIANCE TONE_MAP_ACES RECONSTRUCT_FRUSTUM
#include "gbuffer_read.glsl"
#include "shade.glsl"
#include "ssao_texel.glsl"

uniform sampler2D u_volume_light;

layout(location = 0) out vec4 o_color;
#ifdef RADIANCE
layout(location = 1) out vec4 o_radiance;
#endif

void main()
{
    vec2 pixel = gl_FragCoord.xy;
    Surface surface = read_surface(pixel);
    Shading shading = shading_of(surface, read_position(pixel));
    vec4 relief_shadows = vec4(0.0);
#ifdef RELIEF_TARGET
    relief_shadows = FETCH(u_relief_target, pixel);
#endif
    vec3 hidden;
    Reflection direct = direct_reflection(shading, pixel, relief_shadows, hidden);

    Paint paint = read_paint(pixel);
    vec3 light = paint.color * direct.tinted + direct.plain + read_emission(pixel);
    hidden *= 0.96 / PI;
#ifdef VOLUME_LIGHTS
    light += FETCH(u_volume_light, pixel).rgb;
#endif
#ifdef AMBIENT
    vec3 ambient = ambient_reflection(shading, paint.color, surface.roughness, 1.0) * paint.occlusion;
#ifdef SSAO
    float openness = read_ssao(pixel).y;
    hidden += ambient * (1.0 - openness);
    ambient *= openness;
#endif
    light += ambient;
#endif

    vec4 radiance = vec4(min(light, 1e30), 1.0);
    vec4 color = vec4(tone_map(min(light * sky_and_exposure().w, 1e30)), 1.0);
#ifdef FLAGGED
    if (surface.flag == MATERIAL_UNLIT)
        color = radiance = vec4(paint.color, 1.0);
    // A catcher is a matte white surface, as opaque as the share of its light that it lost.
    if (surface.flag == MATERIAL_CATCHER)
        color = radiance = vec4(0.0, 0.0, 0.0, luminance(hidden) / (luminance(hidden + light) + 1e-20));
#endif

#if defined(FINISH_PICTURE) && defined(FLAGGED)
    color = picture_encode(color + (1.0 - color.a) * background());
#elif defined(FINISH_PICTURE)
    color.rgb = srgb_encode(color.rgb);
#endif
    o_color = color;
#ifdef RADIANCE
    o_radiance = radiance;
#endif
}
