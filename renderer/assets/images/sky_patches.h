/* An environment in coarse patches, for the shadows that it casts. No GL. */
#pragma once

#include "base/linalg.h"
#include "renderer/assets/images/image.h"

enum { PATCH_ROWS = 32, PATCH_COLUMNS = 2 * PATCH_ROWS };

/* Equirectangular, like the map. */
struct sky_patches {
    float luminance[PATCH_ROWS][PATCH_COLUMNS];
};

void sky_patches_measure(struct sky_patches *patches, const struct image *map);

/* In the map's frame, where Y is up. A patch's centre is at its row and column plus a half. */
struct vec3 sky_patch_direction(double row, double column);
double sky_patch_solid_angle(int row);

/* A map's pixel, with no more than any sum can hold. */
static inline struct vec3 sky_color_of(const float pixel[3])
{
    const double brightest = 1e12; /* as in environment.c */
    return vec3(clamp(pixel[0], 0, brightest), clamp(pixel[1], 0, brightest),
                clamp(pixel[2], 0, brightest));
}

static inline double luminance_of(struct vec3 color)
{
    return vec3_dot(color, vec3(0.2126, 0.7152, 0.0722));
}
