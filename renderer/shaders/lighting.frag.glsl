// Lights and tone-maps the G-buffer.
// lint: KEY_LIGHT_0=2 KEY_LIGHT_1=17 KEY_LIGHT_2=5 KEY_LIGHT_3=10 MORE_KEY_LIGHTS=31 RELIEF_TARGET
// lint: TILED_LIGHTS=1 UNBOUNDED_LIGHTS=7 AMBIENT HEMISPHERES ENVIRONMENT RELAY_CONSTANTS TONE_MAP_NEUTRAL FINISH_PICTURE
// lint: VOLUME_LIGHTS SSAO AMBIENT FLAGGED EMISSION_TARGET RADIANCE TONE_MAP_ACES RECONSTRUCT_FRUSTUM
// lint: SIGNATURE_TARGET RELIEF_TARGET FINISH_PICTURE
#include "gbuffer_read.glsl"
#include "shade.glsl"
#include "ssao_texel.glsl"

uniform sampler2D u_volume_light;

layout(location = 0) out vec4 o_color;
#ifdef RADIANCE
layout(location = 1) out vec4 o_radiance;
#endif

// Both are premultiplied.
void shade(vec2 pixel, vec3 position, out vec4 color, out vec4 radiance)
{
    Surface surface = read_surface(pixel);
    Shading shading = shading_of(surface, position);
    vec4 relief_shadows = vec4(0.0);
#ifdef RELIEF_TARGET
    relief_shadows = GBUFFER_FETCH(u_relief_target, pixel);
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

    radiance = vec4(min(light, 1e30), 1.0);
    color = vec4(tone_map(min(light * sky_and_exposure().w, 1e30)), 1.0);
#ifdef FLAGGED
    if (surface.flag == MATERIAL_UNLIT)
        color = radiance = vec4(paint.color, 1.0);
    // A catcher is a matte white surface, as opaque as the share of its light that it lost.
    if (surface.flag == MATERIAL_CATCHER)
        color = radiance = vec4(0.0, 0.0, 0.0, luminance(hidden) / (luminance(hidden + light) + 1e-20));
#endif
}

#ifdef SIGNATURE_TARGET
vec2 sample_offset(int index)
{
    vec4 pair = index < 2 ? sample_offsets()[0] : sample_offsets()[1];
    return (index & 1) == 0 ? pair.xy : pair.zw;
}

// The mean of the pixel's samples. One that shows a single surface is shaded once, midway between
// two of them, which is its centre.
void shade_pixel(vec2 pixel, out vec4 color, out vec4 radiance)
{
    bool on_edge = gl_FragCoord.z > 0.75;
    color = radiance = vec4(0.0);
    int first = 0;
    do {
        current_sample = on_edge ? first : 3;
        float depth = read_depth(pixel);
        vec2 offset = sample_offset(current_sample);
        current_sample = first;
        depth = 0.5 * (depth + read_depth(pixel));
        offset = 0.5 * (offset + sample_offset(first));
        vec4 one_color, one_radiance;
        shade(pixel, position_from_depth(pixel + offset, depth), one_color, one_radiance);
        color += depth > 0.0 ? one_color : vec4(0.0);
        radiance += depth > 0.0 ? one_radiance : vec4(0.0);
    } while (++first < 4 && on_edge);
    color *= on_edge ? 0.25 : 1.0;
    radiance *= on_edge ? 0.25 : 1.0;
}
#else
void shade_pixel(vec2 pixel, out vec4 color, out vec4 radiance)
{
    shade(pixel, read_position(pixel), color, radiance);
}
#endif

void main()
{
    vec4 color, radiance;
    shade_pixel(gl_FragCoord.xy, color, radiance);
#if defined(FINISH_PICTURE) && (defined(FLAGGED) || defined(SIGNATURE_TARGET))
    color = picture_encode(color + (1.0 - color.a) * background());
#elif defined(FINISH_PICTURE)
    color.rgb = srgb_encode(color.rgb);
#endif
    o_color = color;
#ifdef RADIANCE
    o_radiance = radiance;
#endif
}
