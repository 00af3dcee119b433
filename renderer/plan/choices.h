/* The choices of method, each with its reason. */
#pragma once

#include "renderer/plan/plan.h"

/* Sets the layout and the sampling, once the plan has its survey. Returns the rows of a band. */
int choose_for_frame(struct plan *plan);

/* Sets how the view's local lights reach their pixels, and whether it is plain. */
void choose_for_view(struct plan *plan, struct plan_view *view, struct string_set *warnings);

/* Once the steps are listed. */
void choose_shaders(struct plan *plan);
