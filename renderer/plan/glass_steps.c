#include "renderer/plan/glass_steps.h"

static struct plan_target *add_whole_target(struct view_steps *steps, enum role role,
                                            enum target_format format)
{
    struct plan_target *target = add_target(steps->builder, role_names[role], format);
    target->height = steps->plan->given.view->height;
    target->mipmapped = format == TARGET_RGBA16F && steps->plan->survey.glass.rough;
    return target;
}

static struct plan_target *add_background(struct view_steps *steps, struct plan_target *unlit,
                                          int sum_of)
{
    struct step *step = add_step(steps->builder, PASS_RESOLVE, "glass bends the background too");
    step->layer = ROLE_RADIANCE;
    step->sum_of = sum_of;
    step->reads[ROLE_SOURCE] = unlit;
    READ_ROLES(steps, step, ROLE_GROUND);
    return step->writes[ROLE_RESULT] = add_target(steps->builder, "background", TARGET_RGBA32F);
}

void add_backdrop(struct view_steps *steps, struct plan_target *const *sums, int sum_of)
{
    steps->builder->stage = "backdrop";
    struct plan_target *background =
        request_shows_sky(&steps->plan->given) || steps->plan->given.background_image
            ? add_background(steps, sums[ROLE_COLOR], sum_of)
            : NULL;
    struct backdrop *backdrop = steps->backdrop;
    if (steps->view->top == 0)
        *backdrop =
            (struct backdrop){.lit = add_whole_target(steps, ROLE_BEHIND_LIT, TARGET_RGBA16F),
                              add_whole_target(steps, ROLE_BEHIND_UNLIT, TARGET_RGBA16F),
                              add_whole_target(steps, ROLE_BEHIND_DEPTH, TARGET_R32UI)};
    struct step *step = add_step(steps->builder, PASS_BACKDROP, "what is seen through glass");
    step->sum_of = sum_of;
    READ_ROLES(steps, step, ROLE_DEPTH);
    step->reads[ROLE_COLOR] = sums[ROLE_COLOR];
    step->reads[ROLE_RADIANCE] = sums[ROLE_RADIANCE];
    step->reads[ROLE_SOURCE] = background;
    step->writes[ROLE_BEHIND_LIT] = backdrop->lit;
    step->writes[ROLE_BEHIND_UNLIT] = backdrop->unlit;
    step->writes[ROLE_BEHIND_DEPTH] = backdrop->depth;
}

void add_veiled_backdrop(struct view_steps *steps, struct plan_target *const *sums, int sum_of)
{
    steps->builder->stage = "backdrop";
    struct backdrop *backdrop = steps->backdrop;
    if (steps->view->top == 0) {
        backdrop->veiled_lit = add_whole_target(steps, ROLE_BEHIND_LIT, TARGET_RGBA16F);
        backdrop->veiled_unlit = add_whole_target(steps, ROLE_BEHIND_UNLIT, TARGET_RGBA16F);
    }
    struct step *step = add_step(steps->builder, PASS_BACKDROP, "glass bends the glass behind it");
    step->sum_of = sum_of;
    for (enum role layer = ROLE_COLOR; layer <= ROLE_GLOW; layer++)
        step->reads[layer] = sums[layer];
    step->reads[ROLE_BEHIND_LIT] = backdrop->lit;
    step->reads[ROLE_BEHIND_UNLIT] = backdrop->unlit;
    step->writes[ROLE_BEHIND_LIT] = backdrop->veiled_lit;
    step->writes[ROLE_BEHIND_UNLIT] = backdrop->veiled_unlit;
}

void read_backdrop(const struct view_steps *steps, struct step *step)
{
    const struct backdrop *backdrop = steps->backdrop;
    bool veiled = backdrop->veiled_lit && !step->splits;
    step->reads[ROLE_BEHIND_LIT] = veiled ? backdrop->veiled_lit : backdrop->lit;
    step->reads[ROLE_BEHIND_UNLIT] = veiled ? backdrop->veiled_unlit : backdrop->unlit;
    step->reads[ROLE_BEHIND_DEPTH] = backdrop->depth;
}
