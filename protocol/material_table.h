/* The parameters of a material, which jobs, models and shaders share. */
#pragma once

enum map_slot {
    MAP_COLOR,              /* sRGB and alpha; the diffuse colour if `specular_glossiness` */
    MAP_METALLIC_ROUGHNESS, /* g: roughness, b: metallic; or sRGB specular, and a: glossiness */
    MAP_NORMAL,
    MAP_OCCLUSION, /* r */
    MAP_EMISSION,  /* sRGB */
    MAP_OPACITY,   /* r multiplies alpha; for `glass`, r multiplies `transmission` instead */
    MAP_HEIGHT,    /* r; white is high */
    MAP_COUNT
};

struct material_map_row {
    const char *define; /* of the shaders that read it */
};

extern const struct material_map_row material_map_rows[MAP_COUNT];
