// A shadow map or a depth pre-pass needs only depth, and the holes of a cut-out.
// lint: ALPHA_TEST COLOR_MAP | SIGNED_CLIP_DEPTH SHADOW_PASS
#include "material/fragment_depth.glsl"
#include "material/material.glsl"

void main()
{
    float depth = depth_to_write();
#ifdef ALPHA_TEST
    material_at_fragment();
#endif
    write_depth(depth);
}
