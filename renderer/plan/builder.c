#include "renderer/plan/builder.h"

const char *const role_names[ROLE_COUNT] = {
#define X(id, name, ...) name,
    ROLES(X)
#undef X
};

struct plan_target *add_target(struct builder *builder, const char *name, enum target_format format)
{
    struct plan *plan = builder->plan;
    struct plan_target *target = ARENA_NEW(&plan->arena, struct plan_target, 1);
    *target = (struct plan_target){.name = name,
                                   .format = format,
                                   .width = builder->view->view.width,
                                   .height = builder->view->view.height,
                                   .samples = 1,
                                   .number = plan->target_count++};
    *(builder->last_target ? &builder->last_target->next : &plan->targets) = target;
    return builder->last_target = target;
}

struct plan_target *add_zeroed_target(struct builder *builder, const char *name,
                                      enum target_format format)
{
    struct plan_target *target = add_target(builder, name, format);
    target->zeroed = true;
    return target;
}

struct step *add_step(struct builder *builder, enum pass pass, const char *why)
{
    struct plan *plan = builder->plan;
    struct step *step = ARENA_NEW(&plan->arena, struct step, 1);
    step->pass = pass;
    step->why = why;
    step->stage = builder->stage;
    step->view = builder->view;
    step->aim = builder->aim;
    plan->step_count++;
    *(builder->last_step ? &builder->last_step->next : &plan->steps) = step;
    return builder->last_step = step;
}

void builder_finish(struct builder *builder)
{
    size_t number = 0;
    for (struct step *step = builder->plan->steps; step; step = step->next, number++)
        for (enum role role = 0; role < ROLE_COUNT; role++) {
            if (step->reads[role])
                step->reads[role]->last_step = number;
            if (step->writes[role])
                step->writes[role]->last_step = number;
        }
}
