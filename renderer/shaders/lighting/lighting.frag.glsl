// Lights and tone-maps the G-buffer.
// lint: KEY_LIGHT_0=2 KEY_LIGHT_1=17 KEY_LIGHT_2=5 KEY_LIGHT_3=10 MORE_KEY_LIGHTS=31 RELIEF_TARGET
// lint: TILED_LIGHTS=1 UNBOUNDED_LIGHTS=7 AMBIENT HEMISPHERES ENVIRONMENT RELAY_CONSTANTS TONE_MAP_NEUTRAL FINISH_PICTURE
// lint: VOLUME_LIGHTS SSAO AMBIENT FLAGGED EMISSION_TARGET RADIANCE_LAYER=1 GLOW_LAYER=2 TONE_MAP_ACES RECONSTRUCT_FRUSTUM
// lint: MULTISAMPLED KEY_LIGHT_0=49 RELIEF_TARGET FINISH_PICTURE | HIDING_TARGET
// lint: KEY_LIGHT_0=10 AMBIENT SPECULAR_TARGET CLEARCOAT_TARGET CLEARCOAT_NORMAL_TARGET SHEEN_TARGET IRIDESCENCE_TARGET ANISOTROPY_TARGET DIFFUSE_TRANSMISSION_TARGET SPLIT_LAYERS
// lint: KEY_LIGHT_0=234 MORE_KEY_LIGHTS=511 SOFT_SHADOWS OPENNESS AMBIENT FLAGGED MULTISAMPLED
#include "lighting/layers_out.glsl"
#include "lighting/shade_gbuffer.glsl"

uniform sampler2D u_hiding;

// For each sample, the share of its light that the blended surfaces let through.
vec4 passing_shares(vec2 pixel)
{
#ifdef HIDING_TARGET
    return 1.0 - FETCH(u_hiding, pixel);
#else
    return vec4(1.0);
#endif
}

#ifdef MULTISAMPLED
vec2 sample_offset(int index)
{
    vec4 pair = index < 2 ? sample_offsets()[0] : sample_offsets()[1];
    return (index & 1) == 0 ? pair.xy : pair.zw;
}

vec3 sample_position(vec2 pixel, int index)
{
    current_sample = index;
    return position_from_depth(pixel + sample_offset(index), read_depth(pixel));
}

// The mean of the pixel's samples. One that shows a single surface is shaded once, midway between
// two of them, which is its centre.
Layers shade_pixel(vec2 pixel)
{
    bool on_edge = gl_FragCoord.z > 0.75;
    vec4 shares = 0.25 * passing_shares(pixel);
    shares.x = on_edge ? shares.x : dot(shares, vec4(1.0));
    mat4x3 samples = mat4x3(sample_position(pixel, 0), sample_position(pixel, 1),
                            sample_position(pixel, 2), sample_position(pixel, 3));
    Layers sum = Layers(0.0);
    int first = 0;
    do {
        current_sample = on_edge ? first : 3;
        float depth = read_depth(pixel);
        vec2 offset = sample_offset(current_sample);
        current_sample = first;
        depth = 0.5 * (depth + read_depth(pixel));
        offset = 0.5 * (offset + sample_offset(first));
        vec3 position = position_from_depth(pixel + offset, depth);
        sample_positions = on_edge ? mat4x3(position, position, position, position) : samples;
        Layers layers = shade(pixel, position) * shares.x;
        sum += depth > 0.0 ? layers : Layers(0.0);
        shares = shares.yzwx;
    } while (++first < 4 && on_edge);
    return sum;
}
#else
Layers shade_pixel(vec2 pixel)
{
    return shade(pixel, read_position(pixel)) * passing_shares(pixel).x;
}
#endif

void main()
{
    Layers layers = shade_pixel(gl_FragCoord.xy);
#if defined(FINISH_PICTURE) && (defined(FLAGGED) || defined(MULTISAMPLED))
    layers[0] = picture_over(layers[0], encoded_background());
#elif defined(FINISH_PICTURE)
    layers[0].rgb = srgb_encode(layers[0].rgb);
#endif
    write_layers(layers);
}
