// One pixel of the G-buffer, with all of its samples.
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
Layers shade_pixel(vec2 pixel, bool on_edge)
{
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
Layers shade_pixel(vec2 pixel, bool on_edge)
{
    return shade(pixel, read_position(pixel)) * passing_shares(pixel).x;
}
#endif

// The picture's bytes, for a frame that needs no resolve.
vec4 finish_picture(vec4 color)
{
#if defined(FLAGGED) || defined(MULTISAMPLED)
    return picture_over(color, encoded_background());
#else
    return vec4(srgb_encode(color.rgb), color.a);
#endif
}
