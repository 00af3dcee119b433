// object_position, or flow. v_traced is the point in its model, or how far it moves in view space.
// lint: FLOW | LENS_FLOW | FLOW ALPHA_TEST COLOR_MAP SIGNED_CLIP_DEPTH
#include "material/fragment_depth.glsl"
#include "material/material.glsl"

in vec3 v_traced;
uniform vec4 u_lenses[2]; // now and next: pixels right and down for +X and +Y; 1 if orthographic
uniform vec2 u_centre_shift;
layout(location = 0) out vec4 o_value;

float spread(vec4 lens, vec3 point)
{
    return lens.z > 0.5 ? 1.0 : -point.z;
}

vec2 flow()
{
    vec3 next = v_position + v_traced;
    vec2 from = u_lenses[0].xy * v_position.xy / spread(u_lenses[0], v_position);
    vec2 to = u_lenses[1].xy * next.xy / spread(u_lenses[1], next);
    // What is behind the camera lands nowhere.
    return spread(u_lenses[1], next) > 0.0 ? to - from + u_centre_shift : vec2(0.0);
}

void main()
{
#ifdef ALPHA_TEST
    material_at_fragment();
#endif
    write_depth(fragment_depth());
#if defined(LENS_FLOW) // see passes/lens_flow.h
    o_value = vec4(v_traced, -v_position.z);
#elif defined(FLOW)
    o_value = vec4(flow(), 0.0, 1.0);
#else
    o_value = vec4(v_traced, 1.0);
#endif
}
