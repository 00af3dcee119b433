// A pixel's sums of sky_maps.glsl, with the view depth at which they hold. That is 0 for none.
#include "view.glsl"

#ifndef PERIOD
#define PERIOD 4 // of the pattern in which pixels share the directions out
#endif

uniform usampler2D u_openness;

struct Openness {
    float depth;
    mat3x2 sums;
};

uvec4 openness_pack(Openness openness)
{
    return uvec4(floatBitsToUint(openness.depth), packHalf2x16(openness.sums[0]),
                 packHalf2x16(openness.sums[1]), packHalf2x16(openness.sums[2]));
}

Openness read_openness(vec2 pixel)
{
    uvec4 bits = FETCH(u_openness, pixel);
    bool inside = all(lessThan(abs(pixel * image_size().zw - 0.5), vec2(0.5)));
    return Openness(inside ? uintBitsToFloat(bits.x) : 0.0,
                    mat3x2(unpackHalf2x16(bits.y), unpackHalf2x16(bits.z), unpackHalf2x16(bits.w)));
}

float pixel_width_at(float depth)
{
    return ray_from_pixel().x * (is_orthographic() ? 1.0 : depth);
}
