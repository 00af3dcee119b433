/* The finer layers of a parallel shadow map: cascades along the view, and one around things that
 * are too small for the whole map. */
#pragma once

#include "renderer/plan/lights.h"
#include "renderer/plan/survey.h"

/* A layer's x and y are the map's times `zoom` plus `shift`. */
struct shadow_detail {
    double zoom, shift[2];
};

struct shadow_details {
    struct shadow_detail items[MOST_SHADOW_DETAILS]; /* from coarse to fine */
    int count;
};

/* Around what lies between two depths of the view, under `matrix`. */
struct box view_slice_bounds(const struct view *view, double near, double far,
                             const struct mat4 *matrix);

/* Up to `most`, where the texels of the map that `matrix` leads to are too coarse. `depths` are
 * those at which the view has surfaces. */
struct shadow_details shadow_details_fit(const struct mat4 *matrix,
                                         const struct plan_request *request,
                                         const struct survey *survey, struct span depths, int most);
