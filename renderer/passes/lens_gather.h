/* Takes a distorted image's pixels from the pinhole image of one of its parts. No GL. */
#pragma once

#include "renderer/scene/lens_map.h"

struct lens_gathering {
    const struct lens_map *map;
    const struct lens_part *part;
    const struct job_output *output;
    bool filters; /* only for color and radiance; else each pixel is one of the part's, unmixed */
    const void *drawn; /* the part's raster */
    void *image;       /* a raster of the map's size */
};

void lens_gather(const struct lens_gathering *gathering, struct task_pool *pool);
