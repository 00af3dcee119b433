// Along one axis, the mean of the pattern's places, within one surface. Each is taken from
// both sides, or from the one side where the surface goes on, so no pattern is left at an edge.
// lint: SECOND_AXIS PERIOD=2
#include "lighting/openness_texel.glsl"

layout(location = 0) out uvec4 o_openness;

#ifdef SECOND_AXIS
const vec2 AXIS = vec2(0.0, 1.0);
#else
const vec2 AXIS = vec2(1.0, 0.0);
#endif

const int MIDDLE = PERIOD - 1, TAPS = 2 * PERIOD - 1;

void main()
{
    Openness taps[TAPS];
    for (int i = 0; i < TAPS; i++)
        taps[i] = read_openness(gl_FragCoord.xy + AXIS * float(i - MIDDLE));
    float depth = taps[MIDDLE].depth;
    float ahead = taps[MIDDLE + 1].depth - depth, behind = depth - taps[MIDDLE - 1].depth;
    // The gentler of the two slopes is this surface's own, even at its edge.
    float slope = abs(ahead) < abs(behind) ? ahead : behind, pixel = pixel_width_at(depth);
    slope = clamp(slope, -20.0 * pixel, 20.0 * pixel);
    float weights[TAPS];
    for (int i = 0; i < TAPS; i++) {
        float offset = float(i - MIDDLE), error = abs(taps[i].depth - depth - slope * offset);
        bool same = taps[i].depth != 0.0 && error <= pixel + 0.4 * abs(slope * offset);
        weights[i] = same ? float(PERIOD) - abs(offset) : 0.0;
    }
    mat3x2 sums = taps[MIDDLE].sums;
    bool complete = true;
    for (int i = 0; i < MIDDLE; i++) {
        float first = weights[i], second = weights[i + PERIOD];
        sums += (first * taps[i].sums + second * taps[i + PERIOD].sums) / max(first + second, 1.0);
        complete = complete && first + second > 0.0;
    }
    o_openness = openness_pack(Openness(complete ? depth : 0.0, sums / float(PERIOD)));
}
