/* Glass is drawn with the blended surfaces, and reads a backdrop of the opaque ones. */
#pragma once

#include "renderer/plan/view_steps.h"

/* Fills the view's rows of the backdrop. `sums` has, by role, what lighting steps that split their
 * layers made of so many samples. */
void add_backdrop(struct view_steps *steps, struct plan_target *const *sums, int sum_of);

/* The same for the blended surfaces behind the first glass, which it lays over the backdrop. */
void add_veiled_backdrop(struct view_steps *steps, struct plan_target *const *sums, int sum_of);

void read_backdrop(const struct view_steps *steps, struct step *step);
