// Along one axis, each part of the ground's shade by its own Gaussian. The second axis adds them up.
// lint: SECOND_AXIS
#include "lighting/ground_blurs.glsl"

uniform sampler2D u_source;
layout(location = 0) out vec4 o_shade;

#ifdef SECOND_AXIS
const vec2 AXIS = vec2(0.0, 1.0);
#else
const vec2 AXIS = vec2(1.0, 0.0);
#endif

void main()
{
    vec2 uv = gl_FragCoord.xy / float(GRID_SIDE);
    vec4 sum = textureLod(u_source, uv, 0.0), total = vec4(1.0);
    for (int i = 1; i < 15; i++) {
        // Further out, one tap reads two texels.
        float offset = i < 3 ? float(i) : 2.0 * float(i) - 2.5;
        vec4 weights = exp(-0.5 * offset * offset / (BLURS * BLURS)) * (i < 3 ? 1.0 : 2.0);
        vec2 shift = AXIS * offset / float(GRID_SIDE);
        sum += weights * (textureLod(u_source, uv + shift, 0.0) + textureLod(u_source, uv - shift, 0.0));
        total += 2.0 * weights;
    }
    o_shade = sum / total;
#ifdef SECOND_AXIS
    vec2 inside = smoothstep(1.0, 12.0, (0.5 - abs(uv - 0.5)) * float(GRID_SIDE));
    o_shade = vec4(dot(o_shade, vec4(inside.x * inside.y)));
#endif
}
