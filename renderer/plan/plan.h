/* Every decision about how one frame is drawn, as a value that never changes once it is made.
 * planner.h makes one, and passes/execute.h carries it out. Nothing in this folder uses GL. */
#pragma once

#include "renderer/plan/shadow_ground.h"
#include "renderer/plan/shadow_sky.h"
#include "renderer/plan/variants.h"

/* For --plan. */
struct choice {
    const char *what, *value, *why;
};

enum { MOST_CHOICES = 16 };

struct plan {
    struct plan_request given;
    struct survey survey;

    enum gbuffer_layout layout;
    bool multisampled; /* four samples share one G-buffer */
    int pass_count;    /* the times that the picture is drawn, each for one sample unless so */
    bool depth_first;
    struct culling culling;
    struct shadow_plan shadows;
    struct sky_shadow_plan sky_shadows;
    struct ground_plan ground;
    const struct general_variant *general_variants;
    struct choice choices[MOST_CHOICES];
    int choice_count;

    struct plan_view *views;
    size_t view_count;
    size_t band_count; /* the views that are shaded; one more is the whole image of band_steps.h */
    struct plan_target *targets; /* a list, like the steps */
    int target_count;
    struct step *steps;
    size_t step_count;

    struct arena arena;
};

static inline bool plan_keeps_whole_targets(const struct plan *plan)
{
    return plan->view_count > plan->band_count;
}
