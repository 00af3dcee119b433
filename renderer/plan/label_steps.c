#include "renderer/plan/label_steps.h"

#include "base/memory.h"
#include "renderer/plan/coverage.h"
#include "renderer/scene/own_space.h"

#include <stdlib.h>

/* What is taken from one frame's view space to get to the next's, so that it is 0 at rest. */
static struct mat4 shift_to_next(const struct plan_request *given, const struct placed_draw *placed)
{
    struct mat4 shift = mat4_multiply(&given->next_view->from_world, &placed->before->matrix);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            shift.m[row][column] -= placed->model_view->m[row][column];
    return shift;
}

static struct draw_list traced(struct plan *plan, struct draw_list list, bool flow)
{
    const struct plan_request *given = &plan->given;
    struct traced_draw {
        struct placed_draw placed;
        struct draw next;
        struct mat4 matrix;
    } *copies = ARENA_NEW(&plan->arena, struct traced_draw, list.count);
    const struct placed_draw **items =
        ARENA_NEW(&plan->arena, const struct placed_draw *, list.count);
    for (size_t i = 0; i < list.count; i++) {
        struct traced_draw *copy = &copies[i];
        const struct draw *draw = list.items[i]->draw;
        copy->next = flow ? draw_in_other_scene(given->scene, draw, given->next_scene) : *draw;
        copy->placed = *list.items[i];
        copy->placed.before = &copy->next;
        copy->placed.traced = &copy->matrix;
        copy->matrix = flow ? shift_to_next(given, &copy->placed) : draw_to_own(given->scene, draw);
        items[i] = &copy->placed;
    }
    list.items = items;
    return list;
}

struct plan_target *add_trace(struct view_steps *steps, size_t output)
{
    struct plan *plan = steps->builder->plan;
    enum channel channel = plan->given.job->outputs[output].channel;
    struct view_draws draws = steps->view->draws;
    draws.opaque = traced(plan, draws.opaque, channel == CHANNEL_FLOW);
    draws.blended = traced(plan, draws.blended, channel == CHANNEL_FLOW);
    struct coverage_meshes meshes = coverage_meshes_of(plan, &draws);
    struct plan_target *target =
        add_zeroed_target(steps->builder, channel_names[channel], TARGET_RGBA32F);
    for (int blended = 0; blended <= (draws.blended.count > 0); blended++) {
        struct step *step = add_step(steps->builder, PASS_TRACE, "only the meshes know it");
        step->index = output;
        step->meshes = blended ? meshes.blended : meshes.solid;
        step->reads[ROLE_MASK] = steps->now[ROLE_DEPTH];
        step->writes[ROLE_RESULT] = target;
    }
    return target;
}

void add_annotations(struct view_steps *steps)
{
    steps->builder->stage = "annotations";
    struct step *step =
        add_step(steps->builder, PASS_ANNOTATIONS, "each id as it is seen, and alone");
    step->reads[ROLE_SOURCE] = steps->now[ROLE_IDS];
    step->writes[ROLE_RESULT] = add_target(steps->builder, "silhouettes", TARGET_RGBA8);
}

const struct plan_view *view_for_data(struct plan *plan, const struct plan_view *view)
{
    const struct scene *scene = plan->given.scene;
    size_t *places = memory_resize(NULL, scene->draw_count, sizeof *places), count = 0;
    struct rect *no_rects = memory_zeroed(scene->draw_count, sizeof *no_rects);
    for (size_t i = 0; i < scene->draw_count; i++)
        if (!scene->draws[i].outside_data)
            places[count++] = i;
    struct plan_view *copy = ARENA_NEW(&plan->arena, struct plan_view, 1);
    *copy = *view;
    copy->draws = draws_of_some(plan, &view->view, places, count, no_rects);
    free(no_rects);
    free(places);
    return copy;
}
