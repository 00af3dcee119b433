// The G-buffer as later passes see it. Always texelFetch: filtering would mix the bits.
#include "gbuffer.glsl"
#include "view.glsl"

uniform sampler2D u_target0, u_target1, u_target2, u_emission_target, u_relief_target;
uniform sampler2D u_probe_target, u_truth_target, u_depth;

Paint read_paint(ivec2 pixel)
{
    return paint_unpack(texelFetch(u_target0, pixel, 0));
}

Surface read_surface(ivec2 pixel)
{
#ifdef WIDE_NORMAL
    return surface_unpack(texelFetch(u_target1, pixel, 0), texelFetch(u_target2, pixel, 0));
#else
    return surface_unpack(texelFetch(u_target1, pixel, 0), vec4(0.0));
#endif
}

vec3 read_emission(ivec2 pixel)
{
#ifdef EMISSION_TARGET
    return texelFetch(u_emission_target, pixel, 0).rgb;
#else
    return vec3(0.0);
#endif
}

// 0 where there is no surface.
float read_depth(ivec2 pixel)
{
    return texelFetch(u_depth, pixel, 0).r;
}

vec3 read_position(ivec2 pixel)
{
    return position_from_depth(vec2(pixel) + 0.5, read_depth(pixel));
}
