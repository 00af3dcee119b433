/* What each source of light gives a pixel. Light adds up, so the frame's own passes draw the
 * pixel again with each source alone, and no second shader has to agree with them. */
#pragma once

#include "renderer/pick/picking.h"

struct radiance {
    float rgb[3];
};

struct shares {
    struct radiance total, background, emission, ambient, environment;
    struct radiance *lights; /* the job's, and then the models' */
    bool *lumped;            /* for each: there were too many, so its share is within `rest` */
    struct radiance rest;
};

static inline bool radiance_is_black(struct radiance radiance)
{
    return radiance.rgb[0] == 0 && radiance.rgb[1] == 0 && radiance.rgb[2] == 0;
}

/* `likely` says for each light whether it is expected to give any, which saves time and changes no
 * result. The lists live in `arena`. */
bool shares_measure(struct shares *shares, const struct picking *picking, const bool *likely,
                    struct arena *arena, struct error *err);
