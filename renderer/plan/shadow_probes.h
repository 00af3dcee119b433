/* How near the camera the picture's surfaces come, which boxes cannot tell for a large mesh. */
#pragma once

#include "renderer/plan/survey.h"

/* The least depth at which one of a few rays, spread over the view, meets a triangle; or `limit` if
 * none does before that. The view must be a perspective. */
double nearest_depth_seen(const struct scene *scene, const struct view *view,
                          const struct survey *survey, double limit);
