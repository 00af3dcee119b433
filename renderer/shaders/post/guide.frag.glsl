// Fills the guide of the post effects from the G-buffer.
// lint: PROBE_TARGET MOVING_SKY
#include "gbuffer_read.glsl"
#include "post/guide_texel.glsl"

uniform mat4 u_previous_view_clip;
layout(location = 0) out uvec2 o_guide;

void main()
{
    vec2 pixel = gl_FragCoord.xy, motion = vec2(0.0);
    float depth = 1e20;
#ifdef MOVING_SKY
    vec4 before = u_previous_view_clip * vec4(position_from_depth(pixel, 0.5), 0.0);
    if (before.w > 0.0)
        motion = pixel - pixel_from_clip(before);
#endif
    if (read_depth(pixel) > 0.0) {
        depth = -read_position(pixel).z;
#ifdef PROBE_TARGET
        motion = FETCH(u_probe_target, pixel).zw;
#endif
    }
    o_guide = guide_pack(motion, depth);
}
