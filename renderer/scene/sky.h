/* A library's environments: decoded, prefiltered, and stacked in one texture. */
#pragma once

#include "renderer/assets/images/environment.h"
#include "renderer/assets/images/suns.h"
#include "renderer/scene/library.h"

struct sky {
    const struct uploader *uploader;
    uint32_t levels; /* the prefiltered levels, one below the other */
    int width, height;
    float unit; /* the radiance of a texel of 1 */
    int level_top[ENVIRONMENT_LEVELS], level_side[ENVIRONMENT_LEVELS];
    uint32_t panorama; /* the map itself, if it is visible */
    bool sunny;        /* see struct environment */
    struct suns suns;  /* with `shadows`, these are in neither the levels nor the patches */
    struct sky_patches patches;
};

/* Sets *sky to NULL for "none". */
bool library_sky(struct library *library, const struct job_environment *source,
                 const struct sky **sky, struct error *err);
