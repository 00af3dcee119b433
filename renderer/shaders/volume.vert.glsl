// A light's sphere. It is not clipped in depth: volume_mark.frag clamps that instead.
#include "view.glsl"

layout(location = 0) in vec3 a_position;
uniform vec4 u_sphere;
out vec2 v_depth;

void main()
{
    vec4 clip = view.projection * vec4(u_sphere.xyz + u_sphere.w * a_position, 1.0);
    v_depth = clip.zw;
    gl_Position = vec4(clip.xy, 0.5 * clip.w, clip.w);
}
