// For effects in which a pixel spills over its neighbours. Steps 0 and 1 find, for each tile, the
// longest spread that can reach it, so that step 2 gathers no farther than it must
// (McGuire and others, 2012).
#include "post/effect.glsl"

#ifndef STEP
#define STEP 2
#endif

const int REACH_TILES = 6;
uniform sampler2D u_tiles;
uniform float u_tile_side;

// How far the pixel with this guide spills, to either side.
vec2 spread_of(vec3 guide);
vec4 gather(vec2 longest_spread);

float most_spread()
{
    return float(REACH_TILES) * u_tile_side;
}

vec2 longer(vec2 a, vec2 b)
{
    return dot(a, a) >= dot(b, b) ? a : b;
}

void main()
{
#if STEP == 0
    vec2 longest = vec2(0.0), corner = floor(gl_FragCoord.xy) * u_tile_side;
    float stride = ceil(u_tile_side / 128.0); // llvmpipe ends loops after 65,535 rounds
    for (float y = 0.0; y < u_tile_side; y += stride)
        for (float x = 0.0; x < u_tile_side; x += stride)
            longest = longer(longest, spread_of(guide_at(corner + vec2(x, y))));
    o_color = vec4(longest, 0.0, 0.0);
#elif STEP == 1
    vec2 longest = vec2(0.0);
    for (int y = -REACH_TILES; y <= REACH_TILES; y++)
        for (int x = -REACH_TILES; x <= REACH_TILES; x++) {
            vec2 spread = texel_at(u_tiles, gl_FragCoord.xy + vec2(x, y)).xy;
            vec2 gap = max(abs(vec2(x, y)) - 1.0, 0.0) * u_tile_side;
            longest = length(gap) < length(spread) ? longer(longest, spread) : longest;
        }
    o_color = vec4(longest, 0.0, 0.0);
#else
    o_color = gather(texel_at(u_tiles, gl_FragCoord.xy / u_tile_side).xy);
#endif
}
