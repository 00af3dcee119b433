// Smears each pixel along its motion, centred on where it is now. u_parameters.x is the shutter.
// lint: STEP=0 | STEP=1
#include "post/spread.glsl"

vec2 spread_of(vec3 guide)
{
    vec2 half_streak = 0.5 * u_parameters.x * guide.xy;
    return half_streak * min(1.0, most_spread() / max(length(half_streak), 1e-6));
}

vec4 gather(vec2 longest_spread)
{
    vec2 here = gl_FragCoord.xy;
    vec3 guide = guide_at(here);
    vec2 own_spread = spread_of(guide);
    float own = length(own_spread);
    vec2 path = own > 0.5 * length(longest_spread) ? own_spread : longest_spread;
    float reach = length(path), taps = clamp(ceil(2.0 * reach), 1.0, 64.0);
    // Where taps are more than a pixel apart, a dither turns their ghost images into fine grain.
    float phase = taps < 2.0 * reach ? fract(dot(here, vec2(0.7548777, 0.5698403))) : 0.5;

    // A tap in front covers this pixel for a share of its own streak. One behind stands in for
    // what this pixel's own motion uncovers.
    vec4 sum = vec4(0.0);
    float covered = 0.0, tap = 0.0;
    do {
        float along = 2.0 * (tap + phase) / taps - 1.0;
        vec2 there = here + path * along;
        vec3 other = guide_at(there);
        float streak = other.z < guide.z ? length(spread_of(other)) : own;
        float share = streak > 0.25 && abs(along) * reach <= streak ? reach / (streak * taps) : 0.0;
        sum += share * texel_at(u_source, there);
        covered += share;
    } while (++tap < taps);
    return (sum + max(1.0 - covered, 0.0) * texel_at(u_source, here)) / max(covered, 1.0);
}
