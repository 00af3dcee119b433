/* Appends targets and steps to a plan. */
#pragma once

#include "renderer/plan/plan.h"

/* Zeroed but for `plan`: at its start. New targets and steps take the next three members. */
struct builder {
    struct plan *plan;
    const struct plan_view *view;
    struct aim aim;
    const char *stage;

    struct plan_target *last_target;
    struct step *last_step;
};

/* As large as the view, with one sample and undefined content. */
struct plan_target *add_target(struct builder *builder, const char *name,
                               enum target_format format);
struct plan_target *add_zeroed_target(struct builder *builder, const char *name,
                                      enum target_format format);

struct step *add_step(struct builder *builder, enum pass pass, const char *why);

/* Sets when each target can go back to the pool. */
void builder_finish(struct builder *builder);

extern const char *const role_names[ROLE_COUNT];
