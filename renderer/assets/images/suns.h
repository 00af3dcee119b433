/* The small, bright sources of an environment, which can stand as lights of their own. No GL. */
#pragma once

#include "renderer/assets/images/sky_patches.h"

enum { MOST_SUNS = 3 };

struct sun {
    struct vec3 towards;    /* in the map's frame */
    struct vec3 irradiance; /* RGB, on what faces it */
    double diameter;        /* in radians */
};

struct suns {
    struct sun items[MOST_SUNS];
    int count;
};

/* The pixels that suns_take has dimmed, as they were. Zeroed: none. */
struct taken_pixels {
    struct taken_pixel *items;
    size_t count, capacity;
};

/* Takes their light out of an equirectangular map of IMAGE_RGB_FLOAT. */
struct suns suns_take(const struct image *map, struct taken_pixels *taken);

/* Restores the map, and releases `taken`. */
void suns_put_back(struct taken_pixels *taken);
