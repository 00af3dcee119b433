// One light on the pixels that its sphere marked. Alpha counts the lights.
// lint: TRAITS=5
#include "brdf.glsl"
#include "gbuffer_read.glsl"

#ifndef TRAITS
#define TRAITS POSITIONAL
#endif

uniform vec4 u_light[3];
layout(location = 0) out vec4 o_light;

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Reflection sum = Reflection(vec3(0.0), vec3(0.0));
    add_light(sum, shading_of(read_surface(pixel), read_position(pixel)),
              Light(u_light[0], u_light[1], u_light[2]), TRAITS, 1.0);
    o_light = vec4(read_paint(pixel).color * sum.tinted + sum.plain, 1.0);
}
