#include "renderer/scene/roundness.h"

#include "renderer/scene/extent.h"
#include "renderer/scene/strokes.h"

/* How far a side may lie inside the true outline, in pixels. */
static const double most_sag = 0.2;
enum { MOST_SEGMENTS = 512 };

static int segments_for(const struct draw *draw, const struct view *view)
{
    bool only_around_y = draw->round.shape == SHAPE_CYLINDER || draw->round.shape == SHAPE_CONE;
    double squared = 0;
    for (int axis = 0; axis < 3; axis += 1 + only_around_y)
        squared = greater(
            squared, vec3_dot(mat4_column(&draw->matrix, axis), mat4_column(&draw->matrix, axis)));
    double radius = sqrt(squared) / 2;
    double distance =
        vec3_length(vec3_sub(mat4_column(&draw->matrix, 3), mat4_column(&view->pose, 3)));
    double pixels = greater(view->fx, view->fy) * radius / (view->ortho_height ? 1 : distance);
    int segments = draw->round.least_segments;
    while (segments < MOST_SEGMENTS && pixels * (1 - cos(M_PI / segments)) > most_sag)
        segments *= 2;
    return segments;
}

bool scene_round_shapes(struct scene *scene, const struct view *view, struct library *library,
                        struct error *err)
{
    size_t vertex_count = scene->vertex_count;
    for (size_t i = 0; i < scene->draw_count && scene->census.round; i++) {
        struct draw *draw = &scene->draws[i];
        if (!draw->round.least_segments)
            continue;
        draw->shown = draw->geometry;
        int segments = segments_for(draw, view);
        /* The job was admitted with the fewest, so the finer ones share what the limit leaves. */
        size_t added = draw->surface->is_edge ? 0 : (size_t)segments * segments / 2;
        bool keeps_coarse = draw->surface->is_edge
                                ? draw[-1].shown == draw[-1].geometry /* its faces */
                                : segments == draw->round.least_segments ||
                                      vertex_count + added > library->limits->vertices ||
                                      rect_is_empty(draw_rect(draw, view));
        if (keeps_coarse)
            continue;
        vertex_count += added;
        struct geometry *finer = library_shape(library, draw->round.shape, segments, err);
        if (!finer || (draw->surface->is_edge &&
                       !scene_find_ribbons(scene, finer, draw->surface, library, &finer, err)))
            return false;
        draw->shown = finer ? finer : draw->geometry;
    }
    return true;
}
