// One depth for each pixel of a multisampled G-buffer, for later passes to test against.
// lint: CENTRES | EDGES PACKED_TARGET PACKED_EMISSION SHEEN_TARGET | EDGES EMISSION_TARGET
#define MULTISAMPLED 1
#include "lighting/leaders.glsl"

void main()
{
    vec2 pixel = gl_FragCoord.xy;
    vec4 depths = sample_depths(pixel);
    float covered = float(depths != vec4(0.0));
#if defined(CENTRES)
    gl_FragDepth = centre_depth(pixel);
#elif defined(EDGES)
    gl_FragDepth = find_leaders(pixel, depths) == vec4(0.0) ? 0.5 : covered;
#else
    gl_FragDepth = covered;
#endif
}
