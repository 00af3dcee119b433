// The G-buffer as later passes see it. Its targets are never filtered, which would mix the bits.
#include "gbuffer.glsl"
#include "view.glsl"

#ifdef MULTISAMPLED
#define GBUFFER_SAMPLER sampler2DMS
#define GBUFFER_FETCH(target, pixel) texelFetch(target, ivec2(pixel), current_sample)
int current_sample = 0;
#else
#define GBUFFER_SAMPLER sampler2D
#define GBUFFER_FETCH(target, pixel) FETCH(target, pixel)
#endif

uniform GBUFFER_SAMPLER u_target0, u_target1, u_target2, u_emission_target, u_relief_target;
uniform GBUFFER_SAMPLER u_probe_target, u_truth_target, u_depth;

#ifdef PACKED_TARGET
uniform highp usampler2DMS u_packed_target;
#define SURFACE_FETCH(target, word, pixel) texel_of(GBUFFER_FETCH(u_packed_target, pixel)[word])
#else
#define SURFACE_FETCH(target, word, pixel) GBUFFER_FETCH(target, pixel)
#endif

Paint read_paint(vec2 pixel)
{
    return paint_unpack(SURFACE_FETCH(u_target0, 0, pixel));
}

Surface read_surface(vec2 pixel)
{
#ifdef WIDE_NORMAL
    return surface_unpack(SURFACE_FETCH(u_target1, 1, pixel), SURFACE_FETCH(u_target2, 2, pixel));
#else
    return surface_unpack(SURFACE_FETCH(u_target1, 1, pixel), vec4(0.0));
#endif
}

vec3 read_emission(vec2 pixel)
{
#if defined(PACKED_EMISSION)
    return emission_unpack(GBUFFER_FETCH(u_packed_target, pixel).w);
#elif defined(EMISSION_TARGET)
    return emission_unpack(word_of(GBUFFER_FETCH(u_emission_target, pixel)));
#else
    return vec3(0.0);
#endif
}

// 0 where there is no surface.
float read_depth(vec2 pixel)
{
    return GBUFFER_FETCH(u_depth, pixel).r;
}

#ifdef MULTISAMPLED
vec4 sample_depths(vec2 pixel)
{
    ivec2 at = ivec2(pixel);
    return vec4(texelFetch(u_depth, at, 0).r, texelFetch(u_depth, at, 1).r,
                texelFetch(u_depth, at, 2).r, texelFetch(u_depth, at, 3).r);
}
#endif

float centre_depth(vec2 pixel)
{
#ifdef MULTISAMPLED
    return dot(sample_depths(pixel), vec4(0.25));
#else
    return read_depth(pixel);
#endif
}

vec3 read_position(vec2 pixel)
{
    return position_from_depth(pixel, centre_depth(pixel));
}
