// Marks what a mesh covers in one of the target's bytes. Blending keeps the other three.
// lint: ALPHA_TEST COLOR_MAP SIGNED_CLIP_DEPTH
#include "material/fragment_depth.glsl"
#include "material/material.glsl"

uniform vec4 u_layer;
layout(location = 0) out vec4 o_layers;

void main()
{
#ifdef ALPHA_TEST
    material_at_fragment();
#endif
    write_depth(fragment_depth());
    o_layers = u_layer;
}
