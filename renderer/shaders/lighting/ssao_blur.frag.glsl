// Along one axis, a box exactly as wide as the sampling pattern, within one surface.
#include "lighting/ssao_texel.glsl"

uniform vec2 u_axis;
uniform float u_radius;
layout(location = 0) out uint o_ssao;

void main()
{
    vec2 taps[5];
    for (int i = 0; i < 5; i++)
        taps[i] = read_ssao(gl_FragCoord.xy + u_axis * float(i - 2));
    float depth = taps[2].x;
    // The gentler of the two slopes is this surface's own, even at its edge.
    float slope = min(min(abs(taps[1].x - depth), abs(taps[3].x - depth)), 0.2 * abs(depth));
    float tolerance = 0.1 * u_radius + 3.0 * slope;
    vec2 sum = vec2(0.0);
    for (int i = 0; i < 5; i++) {
        float weight = i == 0 || i == 4 ? 0.5 : 1.0;
        bool same = taps[i].x != 0.0 && abs(taps[i].x - depth) <= tolerance;
        sum += same ? weight * vec2(taps[i].y, 1.0) : vec2(0.0);
    }
    o_ssao = ssao_pack(depth, sum.x / max(sum.y, 0.5));
}
