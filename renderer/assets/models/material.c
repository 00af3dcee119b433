#include "renderer/assets/models/material.h"

struct material material_default(void)
{
    struct material material = {
        .color = {1, 1, 1, 1},
        .metallic = 1,
        .roughness = 1,
        .normal_scale = 1,
        .occlusion_strength = 1,
        .alpha_cutoff = 0.5F,
        .specular = {1, 1, 1},
        .glossiness = 1,
    };
    for (int slot = 0; slot < MAP_COUNT; slot++)
        material.maps[slot].transform[0][0] = material.maps[slot].transform[1][1] = 1;
    return material;
}

struct material material_plain(bool coloured)
{
    struct material material = material_default();
    material.color[0] = material.color[1] = material.color[2] = coloured ? 1 : 0.6F;
    material.metallic = 0;
    material.roughness = coloured ? 0.8F : 0.5F;
    material.double_sided = true;
    return material;
}
