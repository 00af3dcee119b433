// Lights and tone-maps the G-buffer.
// lint: KEY_LIGHT_0=2 KEY_LIGHT_1=17 KEY_LIGHT_2=5 KEY_LIGHT_3=10 MORE_KEY_LIGHTS=31 RELIEF_TARGET
// lint: TILED_LIGHTS=1 UNBOUNDED_LIGHTS=7 AMBIENT HEMISPHERES ENVIRONMENT RELAY_CONSTANTS TONE_MAP_NEUTRAL FINISH_PICTURE
// lint: VOLUME_LIGHTS SSAO AMBIENT FLAGGED EMISSION_TARGET RADIANCE TONE_MAP_ACES RECONSTRUCT_FRUSTUM
// lint: SIGNATURE_TARGET RELIEF_TARGET FINISH_PICTURE
#include "shade_gbuffer.glsl"

layout(location = 0) out vec4 o_color;
#ifdef RADIANCE
layout(location = 1) out vec4 o_radiance;
#endif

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
