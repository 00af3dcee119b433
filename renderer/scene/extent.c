#include "renderer/scene/extent.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct extent scene_extent(const struct scene *scene, const bool *counted)
{
    const struct draw *backdrop = NULL, *end = scene->draws + scene->draw_count;
    double backdrop_size = 0;
    struct box subject = box_empty();
    for (const struct draw *draw = scene->draws; draw < end; draw++) {
        if ((counted && !counted[draw - scene->draws]) || draw->surface->is_edge)
            continue;
        const struct draw *smaller = draw;
        double size = draw->convex ? vec3_length(box_size(draw->bounds)) : 0;
        if (size > backdrop_size) {
            smaller = backdrop;
            backdrop = draw;
            backdrop_size = size;
        }
        if (smaller)
            subject = box_union(subject, smaller->bounds);
    }
    struct box bounds = backdrop ? box_union(subject, backdrop->bounds) : subject;
    return (struct extent){bounds, box_is_empty(subject) ? bounds : subject};
}

/* Points and wide lines reach beyond their mesh's bounds, also from outside the view. */
static struct rect stroke_rect(const struct draw *draw, const struct mat4 *model_view,
                               const struct view *view)
{
    enum { WIDEST_DEFAULT = 34 }; /* the points of an image of 16,384 rows */
    const struct mesh *mesh = draw->geometry->mesh;
    float width =
        mesh->topology == TOPOLOGY_POINTS ? draw->surface->point_size : draw->surface->line_width;
    int reach =
        (int)ceilf((width > 0 || mesh->topology != TOPOLOGY_POINTS ? width : WIDEST_DEFAULT) *
                   view_fineness(view) / 2);
    struct view wider = *view;
    wider.width += 2 * reach;
    wider.height += 2 * reach;
    wider.cx += reach;
    wider.cy += reach;
    struct rect rect = view_box_rect(&wider, mesh->bounds, model_view);
    if (rect_is_empty(rect))
        return rect;
    rect.left -= 2 * reach;
    rect.top -= 2 * reach;
    return rect_intersection(rect, (struct rect){0, 0, view->width, view->height});
}

struct rect placed_rect(const struct draw *draw, const struct mat4 *model_view,
                        const struct view *view)
{
    const struct mesh *mesh = draw->geometry->mesh;
    return mesh->topology == TOPOLOGY_TRIANGLES ? view_box_rect(view, mesh->bounds, model_view)
                                                : stroke_rect(draw, model_view, view);
}

struct rect draw_rect(const struct draw *draw, const struct view *view)
{
    struct mat4 model_view = mat4_multiply(&view->from_world, &draw->matrix);
    return placed_rect(draw, &model_view, view);
}

void scene_count_neighbours(const struct scene *scene, bool *counted)
{
    const double most_diagonals = 8;
    struct box in_view = box_empty();
    for (size_t i = 0; i < scene->object_count; i++) {
        size_t first = scene->objects[i].first_draw, count = scene->objects[i].draw_count;
        if (count < 2 || !memchr(counted + first, true, count))
            continue;
        if (box_is_empty(in_view))
            in_view = scene_extent(scene, counted).bounds;
        double reach = most_diagonals * vec3_length(box_size(in_view));
        for (size_t k = first; k < first + count; k++)
            counted[k] |= box_distance(in_view, box_center(scene->draws[k].bounds)) <= reach;
    }
}

struct extent scene_extent_in_view(const struct scene *scene, const struct view *view)
{
    bool *counted = memory_zeroed(scene->draw_count, sizeof *counted);
    for (size_t i = 0; i < scene->draw_count; i++)
        counted[i] = !rect_is_empty(draw_rect(&scene->draws[i], view));
    scene_count_neighbours(scene, counted);
    struct extent extent = scene_extent(scene, counted);
    free(counted);
    return extent;
}

/* The least depth that a point in view can have for each metre that it is from the eye. */
static double least_depth_share(const struct view *view)
{
    if (view->distortion)
        return 0.2; /* along the axis of any of its parts */
    double longest = 0;
    for (int corner = 0; corner < 4; corner++)
        longest = fmax(longest, vec3_length(view_point_at(view, corner & 1 ? view->width : 0,
                                                          corner & 2 ? view->height : 0, 1)));
    return 1 / longest;
}

/* A lens's parts may look any way, so for them only distance counts. */
static struct span depth_span(const struct draw *draw, const struct view *view)
{
    if (view->distortion) {
        struct vec3 to_middle = vec3_sub(box_center(draw->bounds), mat4_column(&view->pose, 3));
        return (struct span){-vec3_length(to_middle) - vec3_length(box_size(draw->bounds)) / 2, 0};
    }
    struct mat4 model_view = mat4_multiply(&view->from_world, &draw->matrix);
    return box_span(draw->geometry->mesh->bounds, model_view.m[2]);
}

void view_fit_clip_planes(struct view *view, const struct scene *scene)
{
    view->near = view->ortho_height ? 0 : 1e-30;
    view->far = INFINITY;
    double depth_share = view->ortho_height ? 0 : least_depth_share(view);
    double nearest = INFINITY, farthest = 0;
    double surrounding = INFINITY; /* the least reach of a mesh whose box holds the eye */
    for (size_t i = 0; i < scene->draw_count; i++) {
        const struct draw *draw = &scene->draws[i];
        struct span z = depth_span(draw, view);
        double start =
            greater(-z.most, depth_share * box_distance(draw->bounds, mat4_column(&view->pose, 3)));
        double end = -z.least;
        bool holds_eye = start <= 1e-12 * end;
        bool widens = end > farthest || (holds_eye ? end < surrounding : start < nearest);
        if (end <= 0 || !widens || rect_is_empty(draw_rect(draw, view)))
            continue;
        farthest = fmax(farthest, end);
        if (holds_eye)
            surrounding = fmin(surrounding, end);
        else
            nearest = fmin(nearest, start);
    }
    if (farthest == 0)
        surrounding = farthest = 1;
    view->far = 1.1 * farthest;
    /* Reversed float depth loses nothing to a close near plane. */
    if (isinf(surrounding))
        view->near = 0.9 * nearest;
    else if (!view->ortho_height)
        view->near = fmin(1e-6 * surrounding, 0.01 * nearest);
}
