// A light's sphere. It is not clipped in depth: volume_mark.frag clamps that instead.
// lint: RELAY_CONSTANTS
#include "constants.glsl"

layout(location = 0) in vec3 a_position;
uniform vec4 u_sphere;
uniform vec4 u_light[3];
out vec2 v_depth;
flat out mat3x4 v_light;
#ifdef RELAY_CONSTANTS
FRAME_CONSTANTS(CONSTANT_OUT)
#endif

void main()
{
    vec4 clip = view.projection * vec4(u_sphere.xyz + u_sphere.w * a_position, 1.0);
    v_depth = clip.zw;
    gl_Position = vec4(clip.xy, 0.5 * clip.w, clip.w);
    v_light = mat3x4(u_light[0], u_light[1], u_light[2]);
#ifdef RELAY_CONSTANTS
    FRAME_CONSTANTS(CONSTANT_COPY)
#endif
}
