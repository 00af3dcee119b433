// What post effects know of each pixel: its motion in pixels, and its view depth.
// lint: PROBE_TARGET MOVING_SKY SMOOTH_EDGES
#include "gbuffer_read.glsl"

uniform mat4 u_previous_view_clip;
layout(location = 0) out vec4 o_guide;

void main()
{
    vec2 pixel = gl_FragCoord.xy;
    o_guide = vec4(0.0, 0.0, 1e20, 0.0);
#ifdef MOVING_SKY
    vec4 before = u_previous_view_clip * vec4(position_from_depth(gl_FragCoord.xy, 0.5), 0.0);
    if (before.w > 0.0)
        o_guide.xy = gl_FragCoord.xy - pixel_from_clip(before);
#endif
#ifdef SMOOTH_EDGES
    // An anti-aliased edge pixel has some of the nearer surface's colour, so it goes with that.
    for (int i = 0; i < 9; i++) {
        vec2 beside = gl_FragCoord.xy + vec2(i % 3 - 1, i / 3 - 1);
        pixel = read_depth(beside) > read_depth(pixel) ? beside : pixel;
    }
#endif
    if (read_depth(pixel) > 0.0) {
        o_guide.z = -read_position(pixel).z;
#ifdef PROBE_TARGET
        o_guide.xy = FETCH(u_probe_target, pixel).zw;
#endif
    }
}
