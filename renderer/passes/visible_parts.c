/* Chooses those of a draw's clusters that are in view. No GL. */
#include "renderer/passes/frame.h"

/* Few enough that the rasteriser's threads can start before a large mesh is transformed. */
enum { MOST_RUN_INDICES = 30000 };

static void add_run(struct visible_draw *part, struct index_run run)
{
    struct index_run *last = part->run_count ? &part->runs[part->run_count - 1] : NULL;
    if (last && last->first + last->count == run.first && last->count < MOST_RUN_INDICES)
        last->count += run.count;
    else
        part->runs[part->run_count++] = run;
}

struct rect visible_parts_choose(struct frame *frame, struct visible_draw *visible)
{
    const struct cluster *clusters = geometry_clusters(visible->draw->shown);
    size_t count = mesh_cluster_count(visible->draw->shown->mesh);
    visible->runs = ARENA_NEW(&frame->arena, struct index_run, count);
    struct rect covered = {0};
    for (size_t i = 0; i < count; i++) {
        struct rect pixels = view_box_rect(frame->view, clusters[i].bounds, &visible->model_view);
        if (rect_is_empty(pixels))
            continue;
        covered = rect_union(covered, pixels);
        add_run(visible, clusters[i].run);
    }
    return covered;
}
