#include "renderer/plan/cull.h"

#include "base/memory.h"
#include "base/tasks.h"
#include "renderer/plan/cull_depth.h"

#include <stdlib.h>

/* A million triangles, which bounds the memory. Those of one round hide nothing in the next. */
enum { ROUND_BATCHES = 1024 };

struct round {
    const struct view *view;
    const struct culling *culling;
    struct task_pool *pool;
    struct triangle_batch *batches;
    size_t batch_count, batch_capacity;
    const struct projector *projectors;
    struct rect *rects; /* for each of those, around what is kept */
};

static bool draw_occludes(const struct draw *draw)
{
    const struct material *material = &draw->surface->material;
    return material->alpha_mode == ALPHA_OPAQUE && !material->glass && !draw->shadow_catcher;
}

static void project_task(void *context, size_t index)
{
    const struct round *round = context;
    batch_project(&round->batches[index]);
}

static void strip_task(void *context, size_t index)
{
    const struct round *round = context;
    strip_keep_visible((int)index * STRIP_ROWS, round->view, &round->culling->samples,
                       round->batches, round->batch_count);
}

static bool keeps_any(const struct triangle_batch *batch)
{
    uint64_t any = 0;
    for (size_t i = 0; i < batch->cluster_count; i++)
        any |= batch->kept[i];
    return any;
}

static void finish_round(struct round *round)
{
    const struct view *view = round->view;
    tasks_run(round->pool, project_task, round, round->batch_count);
    if (round->culling->method == CULL_BY_DEPTHS)
        tasks_run(round->pool, strip_task, round, (view->height + STRIP_ROWS - 1) / STRIP_ROWS);
    for (size_t i = 0; i < round->batch_count; i++) {
        struct triangle_batch *batch = &round->batches[i];
        struct rect *rect = &round->rects[batch->projector - round->projectors];
        if (batch->unbounded)
            *rect = (struct rect){0, 0, view->width, view->height};
        else if (keeps_any(batch))
            *rect = rect_union(*rect, batch->rect);
        free(batch->triangles);
        free(batch->spans);
    }
    round->batch_count = 0;
}

static void add_batches(struct round *round, const struct projector *projector,
                        const struct cluster *clusters, uint64_t *kept)
{
    size_t count = mesh_cluster_count(projector->mesh);
    for (size_t first = 0; first < count; first += BATCH_CLUSTERS) {
        if (round->batch_count == ROUND_BATCHES)
            finish_round(round);
        round->batches = memory_reserve(round->batches, &round->batch_capacity,
                                        round->batch_count + 1, sizeof *round->batches);
        round->batches[round->batch_count++] = (struct triangle_batch){
            .projector = projector,
            .clusters = clusters + first,
            .cluster_count = count - first < BATCH_CLUSTERS ? count - first : BATCH_CLUSTERS,
            .kept = kept + first};
    }
}

/* Passes count on a pixel to spare. */
static struct rect widened(struct rect rect)
{
    return rect_is_empty(rect)
               ? rect
               : (struct rect){rect.left - 1, rect.top - 1, rect.right + 1, rect.bottom + 1};
}

void cull_triangles(struct cull_item *items, size_t count, const struct plan_request *request,
                    const struct view *view, const struct culling *culling, struct arena *arena)
{
    struct projector *projectors = memory_resize(NULL, count, sizeof *projectors);
    struct round round = {.view = view,
                          .culling = culling,
                          .pool = request->pool,
                          .projectors = projectors,
                          .rects = memory_zeroed(count, sizeof(struct rect))};
    for (size_t i = 0; i < count; i++) {
        const struct draw *draw = items[i].draw;
        projectors[i] = projector_of(draw, items[i].model_view, view, culling);
        /* A depth that shaders write has other errors than those that we allow for. */
        projectors[i].occludes = draw_occludes(draw) && request->can->clip_control;
        uint64_t *kept = ARENA_NEW(arena, uint64_t, mesh_cluster_count(draw->shown->mesh));
        items[i].kept = kept;
        add_batches(&round, &projectors[i], geometry_clusters(draw->shown), kept);
    }
    finish_round(&round);
    for (size_t i = 0; i < count; i++)
        items[i].rect = rect_intersection(items[i].rect, widened(round.rects[i]));
    free(round.rects);
    free(round.batches);
    free(projectors);
}
