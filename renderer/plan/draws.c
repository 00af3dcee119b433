#include "renderer/plan/draws.h"

#include "base/memory.h"
#include "base/sort.h"
#include "renderer/plan/cull.h"

#include <stdlib.h>

/* Few enough that the rasteriser's threads can start before a large mesh is transformed. */
enum { MOST_RUN_INDICES = 30000 };

/* Draws of equal order stay as the job has them. */
static void sort_list(struct draw_list *list)
{
    struct sort_item *items = memory_resize(NULL, list->count, sizeof *items);
    for (size_t i = 0; i < list->count; i++)
        items[i] = (struct sort_item){list->items[i]->order, list->items[i]};
    sort_items(items, list->count);
    for (size_t i = 0; i < list->count; i++)
        list->items[i] = items[i].value;
    free(items);
}

static const struct draw *same_draw_before(const struct plan_request *request,
                                           const struct draw *draw)
{
    if (!request->previous_scene)
        return NULL;
    struct scene_object now = request->scene->objects[draw->object];
    struct scene_object then = request->previous_scene->objects[draw->object];
    if (now.draw_count != then.draw_count)
        return draw; /* it has just appeared, so only the camera's motion applies */
    size_t ordinal = (size_t)(draw - request->scene->draws) - now.first_draw;
    return &request->previous_scene->draws[then.first_draw + ordinal];
}

static void add_run(struct placed_draw *placed, struct index_run run)
{
    struct index_run *last = placed->run_count ? &placed->runs[placed->run_count - 1] : NULL;
    if (last && last->first + last->count == run.first && last->count < MOST_RUN_INDICES)
        last->count += run.count;
    else
        placed->runs[placed->run_count++] = run;
}

static void keep_clusters_in_view(struct placed_draw *placed, const struct view *view,
                                  struct arena *arena)
{
    const struct cluster *clusters = geometry_clusters(placed->draw->shown);
    size_t count = mesh_cluster_count(placed->draw->shown->mesh);
    placed->runs = ARENA_NEW(arena, struct index_run, count);
    placed->rect = (struct rect){0};
    for (size_t i = 0; i < count; i++) {
        struct rect pixels = view_box_rect(view, clusters[i].bounds, placed->model_view);
        if (rect_is_empty(pixels))
            continue;
        placed->rect = rect_union(placed->rect, pixels);
        add_run(placed, clusters[i].run);
    }
}

static void append(struct draw_list *list, const struct placed_draw *placed)
{
    list->items[list->count++] = placed;
    list->covered = rect_union(list->covered, placed->rect);
    list->summed_area += rect_area(placed->rect);
}

/* A wall has few triangles, but may hide much or be hidden. Blended parts are drawn in other ways,
 * which need not look at the same samples. */
static bool is_culled_by_triangle(const struct placed_draw *placed, const struct view *view,
                                  const struct culling *culling)
{
    const struct mesh *mesh = placed->draw->shown->mesh;
    if (culling->method == CULL_CLUSTERS || mesh->topology != TOPOLOGY_TRIANGLES ||
        draw_has_blended_parts(placed->draw))
        return false;
    if (mesh_is_worth_culling(mesh))
        return true;
    /* A smaller mesh gains less than it loses by not being one of many instances. */
    bool repays_a_call = mesh_cluster_count(mesh) > 2;
    bool large = rect_area(placed->rect) * 16 >= (double)view->width * view->height;
    return culling->method == CULL_BY_DEPTHS && (repays_a_call || large);
}

/* A draw that keeps no triangle stays in the list, so that the frame's shaders stay the same. */
static void keep_visible_triangles(struct view_draws *draws, const struct plan_request *request,
                                   const struct view *view, const struct culling *culling,
                                   struct arena *arena)
{
    struct draw_list *list = &draws->opaque;
    struct cull_item *items = memory_resize(NULL, list->count, sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        struct placed_draw *placed = (struct placed_draw *)list->items[i];
        const struct placed_draw *known =
            request->culled ? request->culled[placed->draw - request->scene->draws] : NULL;
        if (known) {
            placed->kept = known->kept;
            placed->rect = known->rect;
        } else if (is_culled_by_triangle(placed, view, culling)) {
            items[count++] =
                (struct cull_item){placed->draw, placed->model_view, NULL, placed->rect};
        }
    }
    cull_triangles(items, count, request, view, culling, arena);
    list->covered = (struct rect){0};
    for (size_t i = 0, next = 0; i < list->count; i++) {
        struct placed_draw *placed = (struct placed_draw *)list->items[i];
        if (next < count && items[next].draw == placed->draw) {
            placed->kept = items[next].kept;
            placed->rect = items[next++].rect;
        }
        if (!rect_is_empty(placed->rect))
            list->covered = rect_union(list->covered, placed->rect);
    }
    draws->covered =
        draws->blended.count ? rect_union(list->covered, draws->blended.covered) : list->covered;
    free(items);
}

struct view_draws draws_for_view(const struct plan_request *request, const struct survey *survey,
                                 const struct view *view, const struct culling *culling,
                                 struct arena *arena)
{
    const struct scene *scene = request->scene;
    struct view_draws draws = {
        .opaque.items = ARENA_NEW(arena, const struct placed_draw *, survey->draw_count),
        .blended.items = ARENA_NEW(arena, const struct placed_draw *, survey->draw_count)};
    for (size_t i = 0; i < scene->draw_count; i++) {
        const struct draw *draw = &scene->draws[i];
        struct rect rect = survey->rects[i];
        if (view->height != request->view->height && !rect_is_empty(rect))
            rect = placed_rect(draw, &survey->model_views[i], view);
        if (rect_is_empty(rect))
            continue;
        struct placed_draw *placed = ARENA_NEW(arena, struct placed_draw, 1);
        *placed = (struct placed_draw){.draw = draw,
                                       .before = same_draw_before(request, draw),
                                       .model_view = &survey->model_views[i],
                                       .rect = rect,
                                       .order = survey->orders[i]};
        /* A GPU draws a whole mesh faster than we could choose its parts. */
        if (request->can->tuned_for_cpu && mesh_is_worth_culling(draw->shown->mesh) &&
            !is_culled_by_triangle(placed, view, culling))
            keep_clusters_in_view(placed, view, arena);
        if (rect_is_empty(placed->rect))
            continue;
        if (draw_has_solid_parts(draw))
            append(&draws.opaque, placed);
        if (draw_has_blended_parts(draw))
            append(&draws.blended, placed);
        draws.covered = rect_union(draws.covered, placed->rect);
    }
    sort_list(&draws.opaque);
    sort_list(&draws.blended);
    if (culling->method != CULL_CLUSTERS)
        keep_visible_triangles(&draws, request, view, culling, arena);
    return draws;
}
