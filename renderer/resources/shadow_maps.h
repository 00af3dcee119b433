/* The shadows that are kept from frame to frame and job to job: the lights' maps, which are the
 * layers of one texture, and the targets of enum kept_target. */
#pragma once

#include "renderer/gl/target.h"
#include "renderer/plan/plan.h"

/* Zeroed: none. The context's end deletes the textures. */
struct shadow_maps {
    struct target target;
    struct target kept[KEPT_COUNT];
    struct held_shadows held;
};

/* Replaces the texture if the plan needs another. */
void shadow_maps_prepare(struct shadow_maps *maps, const struct shadow_plan *plan);

/* The device's target for one that is `kept`, which has this format. */
struct target *shadow_maps_keep(struct shadow_maps *maps, const struct plan_target *target,
                                GLenum format);

/* Notes what they hold after the plan was carried out, or failed to be. */
void shadow_maps_note(struct shadow_maps *maps, const struct plan *plan, bool drawn);
