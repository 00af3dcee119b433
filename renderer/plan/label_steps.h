/* The steps of the channels that draw the meshes again, and the draws that data channels show. */
#pragma once

#include "renderer/plan/view_steps.h"

/* Draws flow or object_position over the G-buffer's surfaces, and returns its target. */
struct plan_target *add_trace(struct view_steps *steps, size_t output);

void add_annotations(struct view_steps *steps);

/* A copy of the view with only what counts in the data channels. It lives as long as the plan. */
const struct plan_view *view_for_data(struct plan *plan, const struct plan_view *view);
