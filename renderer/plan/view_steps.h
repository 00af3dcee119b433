/* A view's steps while they are listed: the latest target of each role. gbuffer_steps.h,
 * shading_steps.h and output_steps.h each add some, and planner.c has their order. */
#pragma once

#include "renderer/plan/builder.h"

/* What lies behind glass, in the whole image: see shaders/lighting/backdrop.glsl. */
struct backdrop {
    struct plan_target *lit, *unlit, *depth;
    struct plan_target *veiled_lit, *veiled_unlit; /* with what is blended behind the first glass */
};

/* Glass bends light across bands, so they are all drawn for its backdrop first. */
enum sweep { SWEEP_OUTPUTS, SWEEP_OPAQUE_BEHIND, SWEEP_BLENDED_BEHIND };

struct view_steps {
    struct builder *builder;
    const struct plan *plan;
    const struct plan_view *view;
    struct string_set *warnings;
    struct view_steps *whole; /* NULL but for the bands of band_steps.h */

    struct plan_target *now[ROLE_COUNT];  /* COLOR to GLOW: the sums of the opaque surfaces */
    struct plan_target *veil[ROLE_COUNT]; /* the same of the blended ones */
    struct plan_target *picture;          /* sRGB bytes */
    struct backdrop *backdrop;            /* the frame's */
    enum sweep sweep;
};

/* Lets the step read those of the roles that exist. */
#define READ_ROLES(steps, step, ...)                                     \
    do {                                                                 \
        const enum role roles_[] = {__VA_ARGS__};                        \
        for (size_t i_ = 0; i_ < sizeof roles_ / sizeof roles_[0]; i_++) \
            (step)->reads[roles_[i_]] = (steps)->now[roles_[i_]];        \
    } while (0)

static inline const struct mesh_list *view_meshes(const struct view_steps *steps,
                                                  const struct draw_list *draws,
                                                  enum mesh_purpose purpose)
{
    struct mesh_use use = {purpose, steps->builder->aim.samples > 1,
                           (float)steps->plan->given.job->settings.alpha_threshold,
                           steps->view->lights.relief_count};
    return mesh_list_of(draws, use, &steps->builder->plan->arena);
}
