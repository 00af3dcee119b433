#include "renderer/plan/coverage.h"

static const struct mesh_list *plain_meshes(struct plan *plan, const struct draw_list *draws,
                                            enum mesh_purpose purpose)
{
    struct mesh_use use = {.purpose = purpose,
                           .alpha_threshold = (float)plan->given.job->settings.alpha_threshold};
    const struct mesh_list *list = mesh_list_of(draws, use, &plan->arena);
    for (struct mesh_call *call = list->calls; call < list->calls + list->count; call++)
        if (call->variant.triangles && !call->variant.alpha_test)
            call->variant = (struct mesh_variant){.triangles = true};
    return list;
}

struct coverage_meshes coverage_meshes_of(struct plan *plan, const struct view_draws *draws)
{
    return (struct coverage_meshes){plain_meshes(plan, &draws->opaque, MESHES_GBUFFER),
                                    plain_meshes(plan, &draws->blended, MESHES_BLENDED_DATA)};
}

struct view_draws draws_of_some(struct plan *plan, const struct view *view, const size_t *places,
                                size_t count, struct rect *rects)
{
    struct plan_request request = plan->given;
    request.view = view;
    struct survey survey = plan->survey;
    survey.rects = rects;
    survey.draw_count = count;
    for (const size_t *place = places; place < places + count; place++)
        rects[*place] =
            placed_rect(&request.scene->draws[*place], &survey.model_views[*place], view);
    struct view_draws draws = draws_for_view(&request, &survey, view, &plan->culling, &plan->arena);
    for (size_t i = 0; i < count; i++)
        rects[places[i]] = (struct rect){0};
    return draws;
}
