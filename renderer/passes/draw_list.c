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
    return frame->gl->device.tuned_for_cpu && !draw_is_blended(draw) &&
           mesh_cluster_count(draw->geometry->mesh);
}

void draw_lists_build(struct frame *frame)
{
    const struct scene *scene = frame->scene;
    const struct view *view = frame->view;
    size_t blended_count = 0;
    for (size_t i = 0; i < scene->draw_count; i++)
        blended_count += draw_is_blended(&scene->draws[i]);
    size_t opaque_count = scene->draw_count - blended_count;
    frame->blended.items = ARENA_NEW(&frame->arena, struct visible_draw, blended_count);
    frame->opaque.items = ARENA_NEW(&frame->arena, struct visible_draw, opaque_count);

    for (size_t i = 0; i < scene->draw_count; i++) {
        const struct draw *draw = &scene->draws[i];
        const struct mesh *mesh = draw->geometry->mesh;
        struct mat4 model_view = mat4_multiply(&view->from_world, &draw->matrix);
        struct rect rect = view_box_rect(view, mesh->bounds, &model_view);
        if (rect_is_empty(rect))
            continue;
        if (mesh->topology == TOPOLOGY_POINTS) /* they are wider than their bounds */
            rect = (struct rect){0, 0, view->width, view->height};
        frame->draw_count++;
        frame->vertices_drawn += mesh->vertex_count;

        /* By its far end, a floor comes after what stands on it, and is shaded only where seen.
         * Of two blended shells around one centre, the inner comes first. */
        struct box seen = box_transform(mesh->bounds, &model_view);
        struct draw_list *list = draw_is_blended(draw) ? &frame->blended : &frame->opaque;
        struct visible_draw visible = {.draw = draw,
                                       .before = same_draw_before(frame, draw),
                                       .model_view = model_view,
                                       .order = draw_is_blended(draw)
                                                    ? box_center(seen).z + 1e-3 * box_size(seen).z
                                                    : -seen.min.z};
        if (is_drawn_in_parts(frame, draw))
            rect = visible_parts_choose(frame, &visible);
        if (!rect_is_empty(rect))
            list->items[list->count++] = visible;
        frame->covered = rect_union(frame->covered, rect);
    }
    qsort(frame->opaque.items, frame->opaque.count, sizeof(struct visible_draw), compare_order);
    qsort(frame->blended.items, frame->blended.count, sizeof(struct visible_draw), compare_order);
}
