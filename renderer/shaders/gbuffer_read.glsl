// The G-buffer as later passes see it. Its targets are never filtered, which would mix the bits.
#include "gbuffer.glsl"
#include "view.glsl"

uniform sampler2D u_target0, u_target1, u_target2, u_emission_target, u_relief_target;
uniform sampler2D u_probe_target, u_truth_target, u_depth;

Paint read_paint(vec2 pixel)
{
    return paint_unpack(FETCH(u_target0, pixel));
}

Surface read_surface(vec2 pixel)
{
#ifdef WIDE_NORMAL
    return surface_unpack(FETCH(u_target1, pixel), FETCH(u_target2, pixel));
#else
    return surface_unpack(FETCH(u_target1, pixel), vec4(0.0));
#endif
}

vec3 read_emission(vec2 pixel)
{
#ifdef EMISSION_TARGET
    return FETCH(u_emission_target, pixel).rgb;
#else
    return vec3(0.0);
#endif
}

// 0 where there is no surface.
float read_depth(vec2 pixel)
{
    return FETCH(u_depth, pixel).r;
}

vec3 read_position(vec2 pixel)
{
    return position_from_depth(pixel, read_depth(pixel));
}
