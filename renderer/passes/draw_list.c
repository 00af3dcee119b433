/* Decides what is drawn, and in which order. No GL. */
#include "renderer/passes/frame.h"

#include <stdlib.h>

static int compare_order(const void *left, const void *right)
{
    const struct visible_draw *a = left, *b = right;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return (a->draw > b->draw) - (a->draw < b->draw);
}

static const struct draw *same_draw_before(const struct frame *frame, const struct draw *draw)
{
    if (!frame->previous_scene)
        return NULL;
    struct scene_object now = frame->scene->objects[draw->object];
    struct scene_object then = frame->previous_scene->objects[draw->object];
    if (now.draw_count != then.draw_count)
        return draw; /* it has just appeared, so only the camera's motion applies */
    size_t ordinal = (size_t)(draw - frame->scene->draws) - now.first_draw;
    return &frame->previous_scene->draws[then.first_draw + ordinal];
}

/* A GPU draws a whole mesh faster than we could choose its parts. */
static bool is_drawn_in_parts(const struct frame *frame, const struct draw *draw)
{
    return frame->gl->device.tuned_for_cpu && mesh_cluster_count(draw->shown->mesh);
}

void draw_lists_build(struct frame *frame)
{
    const struct scene *scene = frame->scene;
    const struct view *view = frame->view;
    frame->blended.items = ARENA_NEW(&frame->arena, struct visible_draw, frame->survey.draw_count);
    frame->opaque.items = ARENA_NEW(&frame->arena, struct visible_draw, frame->survey.draw_count);
    for (size_t i = 0; i < scene->draw_count; i++) {
        const struct draw *draw = &scene->draws[i];
        struct rect rect = frame->survey.rects[i];
        if (view != frame->whole_view && !rect_is_empty(rect))
            rect = draw_rect(draw, view);
        if (rect_is_empty(rect))
            continue;
        /* By its far end, a floor comes after what stands on it, and is shaded only where seen. */
        struct mat4 model_view = mat4_multiply(&view->from_world, &draw->matrix);
        struct visible_draw visible = {
            .draw = draw,
            .before = same_draw_before(frame, draw),
            .model_view = model_view,
            .order = -box_transform(draw->geometry->mesh->bounds, &model_view).min.z};
        visible.rect =
            is_drawn_in_parts(frame, draw) ? visible_parts_choose(frame, &visible) : rect;
        if (rect_is_empty(visible.rect))
            continue;
        if (draw_has_solid_parts(draw))
            frame->opaque.items[frame->opaque.count++] = visible;
        if (draw_has_blended_parts(draw))
            frame->blended.items[frame->blended.count++] = visible;
        frame->covered = rect_union(frame->covered, visible.rect);
    }
    qsort(frame->opaque.items, frame->opaque.count, sizeof(struct visible_draw), compare_order);
    qsort(frame->blended.items, frame->blended.count, sizeof(struct visible_draw), compare_order);
}
