// Marks what a mesh covers in one of the target's bytes. The colour mask picks it, except for the
// first layer, which has the largest shapes and is faster without.
// lint: FIRST_LAYER | ALPHA_TEST COLOR_MAP SIGNED_CLIP_DEPTH
#include "material/fragment_depth.glsl"
#include "material/material.glsl"

layout(location = 0) out vec4 o_layers;

void main()
{
#ifdef ALPHA_TEST
    material_at_fragment();
#endif
    write_depth(fragment_depth());
#ifdef FIRST_LAYER
    o_layers = vec4(1.0, 0.0, 0.0, 0.0);
#else
    o_layers = vec4(1.0);
#endif
}
