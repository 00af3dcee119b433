/* Draws that a pass repeats just to reach the same pixels as the data channels. */
#pragma once

#include "renderer/plan/plan.h"

struct coverage_meshes {
    const struct mesh_list *solid, *blended;
};

/* Only those with holes keep their materials. */
struct coverage_meshes coverage_meshes_of(struct plan *plan, const struct view_draws *draws);

/* What a view would draw if the scene had only the draws at `places`. `rects` has an empty rect for
 * each of the scene's draws, and is left so. */
struct view_draws draws_of_some(struct plan *plan, const struct view *view, const size_t *places,
                                size_t count, struct rect *rects);
