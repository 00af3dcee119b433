/* Shadow maps: the layers of one texture, which is kept from frame to frame and job to job. */
#pragma once

#include "renderer/gl/target.h"
#include "renderer/plan/shadows.h"

/* Zeroed: none. The context's end deletes the texture. */
struct shadow_maps {
    struct target target;
    struct held_shadows held;
};

/* Replaces the texture if the plan needs another. */
void shadow_maps_prepare(struct shadow_maps *maps, const struct shadow_plan *plan);
