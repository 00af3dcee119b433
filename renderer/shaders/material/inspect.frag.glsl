// A material at one pixel, as the struct of plan/inspection.h.
// lint: TRIANGLES COLOR_MAP SHARP_COLOR_MAP NORMAL_MAP ALPHA_TEST MAP_TRANSFORMS
// lint: RELIEF RELIEF_MARCH SPECULAR CLEARCOAT CLEARCOAT_MAP TRANSMISSION VOLUME SIGNED_CLIP_DEPTH
#include "material/fragment_depth.glsl"
#include "material/material.glsl"

layout(std430, binding = 0) writeonly buffer Inspection {
    float numbers[];
};
int written = 0;

void put(float number)
{
    numbers[written++] = number;
}

void put(vec2 pair)
{
    put(pair.x);
    put(pair.y);
}

void put(vec3 triple)
{
    put(triple.xy);
    put(triple.z);
}

void put_lobes(Lobes lobes)
{
    put(vec2(lobes.ior, lobes.specular));
    put(lobes.specular_color);
    put(vec3(lobes.transmission, lobes.thickness, lobes.diffuse_transmission));
    put(lobes.diffuse_transmission_color);
    put(vec2(lobes.clearcoat, lobes.clearcoat_roughness));
    put(lobes.sheen_color);
    put(lobes.sheen_roughness);
    put(vec3(lobes.iridescence, lobes.iridescence_thickness, lobes.anisotropy));
}

void main()
{
    Material material = material_at_fragment();
    vec4 texels[@MAP_COUNT@];
#for MAP
    texels[@slot@] = @name@_texel(material.uv);
#end
#ifdef COLOR_MAP
    vec4 alphas = vec4(1.0);
    texels[MAP_COLOR].rgb = read_color_map(material.uv, alphas);
    texels[MAP_COLOR].a = alphas.x;
#endif
    put(max(fragment_depth(), 0.0));
    put(v_position);
    put(unit(material.surface.normal));
    put(material.uv);
    put(material.paint.color);
    put(vec2(material.alpha, material.surface.metallic));
    put(vec2(material.surface.roughness, material.paint.occlusion));
    put(material.emission);
    put_lobes(material.lobes);
    for (int slot = 0; slot < @MAP_COUNT@; slot++) {
        put(map_uv(slot, material.uv));
        put(texels[slot].rgb);
        put(texels[slot].a);
    }
}
