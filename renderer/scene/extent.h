/* How far a scene reaches, counting only what matters to a view: whatever is fitted to it must not
 * change with an object that nothing sees. No GL. */
#pragma once

#include "renderer/scene/scene.h"
#include "renderer/scene/view.h"

/* `counted` has a flag for each draw; NULL counts all. */
struct extent scene_extent(const struct scene *scene, const bool *counted);

/* The pixels that a draw may cover. */
struct rect draw_rect(const struct draw *draw, const struct view *view);
/* The same, for a caller that has its model-view matrix. */
struct rect placed_rect(const struct draw *draw, const struct mat4 *model_view,
                        const struct view *view);

/* Adds to the flagged draws the rest of their objects, but for parts that have strayed far off. So
 * what is fitted to them stays as it is while a camera moves through a model. */
void scene_count_neighbours(const struct scene *scene, bool *counted);

/* Of the draws in view and their neighbours. */
struct extent scene_extent_in_view(const struct scene *scene, const struct view *view);

/* Sets `near` and `far` around all that lies between the view's four sides. */
void view_fit_clip_planes(struct view *view, const struct scene *scene);
