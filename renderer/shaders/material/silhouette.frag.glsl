// A caster on the ground's grid, where z is its height.
// lint: ALPHA_TEST COLOR_MAP | LETS_LIGHT_THROUGH
#include "lighting/ground_silhouettes.glsl"
#include "material/material.glsl"

layout(location = 0) out vec4 o_silhouette;

void main()
{
#ifdef ALPHA_TEST
    material_at_fragment();
#endif
#ifdef LETS_LIGHT_THROUGH
    const bool glass = true;
#else
    const bool glass = false;
#endif
    o_silhouette = vec4(v_position.z > -1e-3 ? silhouette_pack(saturate(v_position.z), glass) : 0.0);
}
