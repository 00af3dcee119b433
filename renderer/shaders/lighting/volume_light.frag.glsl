// One light on the pixels that its sphere marked. Alpha counts the lights.
// lint: TRAITS=5 RELAY_CONSTANTS | SHEEN_TARGET
#include "lighting/brdf.glsl"
#include "lobes_read.glsl"

#ifndef TRAITS
#define TRAITS POSITIONAL
#endif

flat in mat3x4 v_light;
layout(location = 0) out vec4 o_light;

void main()
{
    vec2 pixel = gl_FragCoord.xy;
    Reflection sum = Reflection(vec3(0.0), vec3(0.0));
    Surface surface = read_surface(pixel);
    Shading shading = shading_of(surface, read_position(pixel), pixel);
#ifdef LOBES
    prepare_lobes(read_lobes(pixel), shading, read_paint(pixel).color, surface.roughness);
#endif
    add_light(sum, shading, light_from_columns(v_light), TRAITS, 1.0);
    o_light = vec4(read_paint(pixel).color * sum.tinted + sum.plain, 1.0);
}
