// One triangle over the viewport, at the far plane.
// lint: RELAY_CONSTANTS
#include "constants.glsl"

#ifdef RELAY_CONSTANTS
FRAME_CONSTANTS(CONSTANT_OUT)
#endif

void main()
{
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
#ifdef SIGNED_CLIP_DEPTH
    gl_Position = vec4(corner, -1.0, 1.0);
#else
    gl_Position = vec4(corner, 0.0, 1.0);
#endif
#ifdef RELAY_CONSTANTS
    FRAME_CONSTANTS(CONSTANT_COPY)
#endif
}
