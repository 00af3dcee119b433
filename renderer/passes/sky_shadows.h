/* How much of the environment each surface sees: see plan/shadow_sky.h. */
#pragma once

#include "renderer/passes/run.h"

/* `meshes` from every direction. */
void pass_sky_maps(struct run *run);

/* For each pixel of the G-buffer, from its share of the directions. */
void pass_openness(struct run *run);
/* Pools the pixels along the axis `index`. */
void pass_openness_blur(struct run *run);

/* The end of the block in shaders/light.glsl. */
struct sky_shadows_block {
    float to_maps[16];
    float regions[MOST_SKY_REGIONS][2][4];
    float depth_scale, tile_texel, region_count, padding;
    float directions[SKY_DIRECTIONS][4];
};

void sky_shadows_describe(const struct run *run, struct sky_shadows_block *block);
