// Gathers what lies behind glass from the sums of the opaque surfaces: see backdrop.glsl. With
// VEILING, the sums are of blended surfaces, and are laid over the backdrop so far.
// lint: MULTISAMPLED SKY_BEHIND | IMAGE_BEHIND | VEILING
#include "gbuffer_read.glsl"

uniform sampler2D u_lit_sum, u_unlit_sum, u_hiding_sum, u_behind_lit, u_behind_unlit;
uniform sampler2D u_source; // the mean of the unlit sum, over the background
uniform vec3 u_gathering;   // the band's top row, each pass's weight, and the unit of light

layout(location = 0) out vec4 o_lit;
layout(location = 1) out vec4 o_unlit;
#ifndef VEILING
layout(location = 2) out uint o_depth;
#endif

void main()
{
    vec2 pixel = gl_FragCoord.xy - vec2(0.0, u_gathering.x);
    vec4 lit = FETCH(u_lit_sum, pixel) * u_gathering.y;
    vec4 unlit = FETCH(u_unlit_sum, pixel) * u_gathering.y;
#if defined(SKY_BEHIND)
    lit += max(FETCH(u_source, pixel) - unlit, 0.0);
    unlit.a = 1.0;
#elif defined(IMAGE_BEHIND)
    unlit = FETCH(u_source, pixel);
#endif
    lit.rgb /= u_gathering.z;
    lit.rgb *= min(1.0, 65000.0 / max(largest(lit.rgb), 1.0)); // within half floats, keeping its hue
#ifdef VEILING
    float kept = saturate(1.0 - FETCH(u_hiding_sum, pixel).a * u_gathering.y);
    lit.a = max(lit.a, min(largest(lit.rgb), 1.0 - kept)); // or a highlight on clear glass is lost
    lit = min(lit + kept * texelFetch(u_behind_lit, ivec2(gl_FragCoord.xy), 0), 65000.0);
    unlit += kept * texelFetch(u_behind_unlit, ivec2(gl_FragCoord.xy), 0);
#else
    o_depth = floatBitsToUint(centre_depth(pixel));
#endif
    o_lit = lit;
    o_unlit = min(unlit, 65000.0);
}
