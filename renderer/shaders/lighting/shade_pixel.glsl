// One pixel of the G-buffer, with all of its samples.
#include "lighting/leaders.glsl"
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
float smallest(vec4 v)
{
    return min(min(v.x, v.y), min(v.z, v.w));
}

// The mean of the pixel's samples. Those that show one surface are shaded once, in their middle.
Layers shade_pixel(vec2 pixel)
{
    vec4 depths = sample_depths(pixel), leaders = find_leaders(pixel, depths);
    vec4 shares = 0.25 * passing_shares(pixel);
    mat4x2 offsets = mat4x2(sample_offsets()[0], sample_offsets()[1]);
    Layers sum = Layers(0.0);
    float leader = smallest(leaders);
    do {
        bvec4 led = equal(leaders, vec4(leader));
        vec4 weights = vec4(led) * (1.0 / dot(vec4(led), vec4(1.0)));
        vec3 position = position_from_depth(pixel + offsets * weights, dot(depths, weights));
        for (int i = 0; i < 4; i++)
            sample_positions[i] = led[i] ? position_from_depth(pixel + offsets[i], depths[i]) : position;
        current_sample = int(leader) & 3;
        sum += shade(pixel, position) * dot(shares, vec4(led));
        leaders = mix(leaders, vec4(NO_LEADER), led);
        leader = smallest(leaders);
    } while (leader < NO_LEADER);
    return sum;
}
#else
Layers shade_pixel(vec2 pixel)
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
