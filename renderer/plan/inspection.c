#include "renderer/plan/inspection.h"

#include "renderer/plan/lobe_steps.h"

void plan_inspection(struct plan *plan, const struct plan_request *request, const struct hit *hit,
                     int x, int y, struct string_set *warnings)
{
    *plan = (struct plan){.given = *request, .survey.lobes = draw_lobes(hit->draw)};
    struct arena *arena = &plan->arena;
    struct rect pixel = {x, y, x + 1, y + 1};
    struct mat4 *model_view = ARENA_NEW(arena, struct mat4, 1);
    *model_view = mat4_multiply(&request->view->from_world, &hit->draw->matrix);
    struct index_run *run = ARENA_NEW(arena, struct index_run, 1);
    *run = hit->corners;
    struct placed_draw *placed = ARENA_NEW(arena, struct placed_draw, 1);
    *placed = (struct placed_draw){
        .draw = hit->draw, .model_view = model_view, .rect = pixel, .runs = run, .run_count = 1};
    struct draw_list draws = {(const struct placed_draw *[]){placed}, 1, pixel, 1};

    plan->view_count = plan->band_count = 1;
    plan->views = ARENA_NEW(arena, struct plan_view, 1);
    *plan->views = (struct plan_view){.view = *request->view, .draws.covered = pixel};
    struct builder builder = {.plan = plan, .view = plan->views, .aim = {0, 1}, .stage = "pick"};
    add_step(&builder, PASS_INSPECT, "one primitive at one pixel")->meshes =
        mesh_list_of(&draws, (struct mesh_use){.purpose = MESHES_FORWARD}, arena);
    fit_lobes_to_samplers(plan, warnings);
}
