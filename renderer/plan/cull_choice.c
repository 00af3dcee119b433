#include "renderer/plan/cull_choice.h"

#include <assert.h>

static void add_point(struct sample_pattern *samples, struct vec3 point)
{
    samples->x[samples->count] = (float)point.x;
    samples->y[samples->count++] = (float)point.y;
}

static struct sample_pattern samples_of(const struct plan *plan)
{
    const struct needs *needs = &plan->given.needs;
    int count = needs->shading ? plan->given.job->settings.samples : 1;
    struct sample_pattern samples = {0};
    assert(count < MOST_SAMPLE_POINTS);
    if (count == 1 || needs->data || needs->guide || needs->ssao)
        add_point(&samples, vec3(0.5, 0.5, 0));
    for (int i = 0; i < count && count > 1; i++)
        add_point(&samples, aim_point((struct aim){i, count}));
    return samples;
}

/* Rasterising costs about as much as llvmpipe spends on a triangle that covers a few pixels, so it
 * pays only where it drops most of them. */
static enum cull_method choose_method(const struct plan *plan, const char **why)
{
    enum { MOST_PIXELS_PER_TRIANGLE = 100, MANY_LAYERS = 3 };
    const struct plan_request *given = &plan->given;
    *why = "a GPU draws triangles faster than we could choose them";
    if (!given->can->tuned_for_cpu)
        return CULL_CLUSTERS;
    double triangles = 0, pixels = 0;
    struct rect covered = {0};
    for (size_t i = 0; i < given->scene->draw_count; i++) {
        const struct mesh *mesh = given->scene->draws[i].shown->mesh;
        if (rect_is_empty(plan->survey.rects[i]) || !mesh_is_worth_culling(mesh))
            continue;
        triangles += (double)mesh->index_count / 3;
        pixels += rect_area(plan->survey.rects[i]);
        covered = rect_union(covered, plan->survey.rects[i]);
    }
    *why = "no mesh in view has many triangles";
    if (triangles == 0)
        return CULL_CLUSTERS;
    *why = "the triangles are no larger than pixels";
    if (triangles > pixels / 2)
        return CULL_BY_DEPTHS;
    *why = "many triangles lie behind others";
    if (pixels > MANY_LAYERS * rect_area(covered) &&
        triangles * MOST_PIXELS_PER_TRIANGLE > rect_area(covered))
        return CULL_BY_DEPTHS;
    *why = "too few triangles are hidden to repay rasterising them";
    return CULL_BY_BOXES;
}

struct culling culling_for(const struct plan *plan, const char **why)
{
    return (struct culling){choose_method(plan, why), samples_of(plan)};
}
