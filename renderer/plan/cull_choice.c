#include "renderer/plan/cull_choice.h"

#include <assert.h>

static void add_point(struct sample_pattern *samples, struct vec3 point)
{
    samples->x[samples->count] = (float)point.x;
    samples->y[samples->count++] = (float)point.y;
}

struct sample_pattern samples_of(const struct plan *plan)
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

const char *reason_against_culling(const struct plan *plan, const struct sample_pattern *samples)
{
    /* Measured: what GL spends on a triangle, against what we spend on a sample. */
    enum { SAMPLES_PER_TRIANGLE = 100 };
    const struct plan_request *given = &plan->given;
    if (!given->can->tuned_for_cpu)
        return "a GPU draws triangles faster than we could choose them";
    double triangles = 0;
    struct rect covered = {0};
    for (size_t i = 0; i < given->scene->draw_count; i++) {
        const struct mesh *mesh = given->scene->draws[i].shown->mesh;
        if (rect_is_empty(plan->survey.rects[i]) || !mesh_is_worth_culling(mesh))
            continue;
        triangles += (double)mesh->index_count / 3;
        covered = rect_union(covered, plan->survey.rects[i]);
    }
    if (triangles == 0)
        return "no mesh in view has many triangles";
    if (triangles * plan->pass_count * SAMPLES_PER_TRIANGLE < rect_area(covered) * samples->count)
        return "the triangles are few and large";
    return NULL;
}
