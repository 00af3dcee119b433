// SSAO keeps view depth in the upper 24 bits of a float and its result in the lower 8, so that
// the blur needs one fetch for each tap.
#include "view.glsl"

uniform usampler2D u_ssao;

uint ssao_pack(float depth, float openness)
{
    return (floatBitsToUint(depth) & ~255u) | uint(saturate(openness) * 255.0 + 0.5);
}

// x: the depth, y: 1 if nothing occludes.
vec2 read_ssao(vec2 pixel)
{
    uint bits = FETCH(u_ssao, pixel).r;
    return vec2(uintBitsToFloat(bits & ~255u), float(bits & 255u) / 255.0);
}
