#include "renderer/plan/planner.h"

#include "renderer/plan/band_steps.h"
#include "renderer/plan/choices.h"
#include "renderer/plan/glass_steps.h"
#include "renderer/plan/label_steps.h"
#include "renderer/plan/lobe_steps.h"
#include "renderer/plan/output_steps.h"
#include "renderer/plan/shading_steps.h"
#include "renderer/plan/shadow_steps.h"
#include "renderer/plan/silhouettes.h"

static const struct aim at_centres = {0, 1};

static struct view rows_of(const struct view *whole, int top, int most_rows)
{
    struct view band = *whole;
    band.cy -= top;
    band.height = whole->height - top < most_rows ? whole->height - top : most_rows;
    return band;
}

static struct plan_view *add_view(struct plan *plan, int top, int most_rows)
{
    struct plan_view *view = &plan->views[plan->view_count++];
    view->top = top;
    view->view = rows_of(plan->given.view, top, most_rows);
    if (plan->given.previous_view)
        view->previous = rows_of(plan->given.previous_view, top, most_rows);
    return view;
}

/* Only SSAO draws in it. */
static void plan_whole_view(struct plan *plan)
{
    struct plan_view *view = add_view(plan, 0, plan->given.view->height);
    if (plan->given.needs.ssao)
        view->draws =
            draws_for_view(&plan->given, &plan->survey, &view->view, &plan->culling, &plan->arena);
}

static bool plan_views(struct plan *plan, int rows, struct string_set *warnings, struct error *err)
{
    enum { STRIP_ROWS = 16 };
    int height = plan->given.view->height, top = 0;
    /* Glass shows what lies behind it in other rows. */
    bool is_strip = plan->given.only_row.given && !survey_has_glass(&plan->survey);
    if (is_strip) {
        rows = STRIP_ROWS;
        top = plan->given.only_row.value / rows * rows;
    }
    plan->band_count = is_strip ? 1 : (height + rows - 1) / rows;
    plan->views = ARENA_NEW(&plan->arena, struct plan_view, plan->band_count + 1);
    for (size_t i = 0; i < plan->band_count; i++) {
        struct plan_view *view = add_view(plan, top + (int)i * rows, rows);
        struct plan_request request = plan->given;
        if (request.needs.annotations)
            view->sheets = silhouettes_plan(plan, view, &request.culled);
        view->draws =
            draws_for_view(&request, &plan->survey, &view->view, &plan->culling, &plan->arena);
        if (!lights_sort(&view->lights, &plan->given, &view->view, &plan->arena, warnings, err))
            return false;
        choose_for_view(plan, view, warnings);
    }
    if (plan->given.needs.shading)
        plan->shadows =
            shadows_plan(&plan->given, &plan->survey, &plan->views->lights, &plan->arena);
    for (size_t i = 0; i < plan->view_count && plan->shadows.layer_count; i++)
        shadows_tell_lights(&plan->shadows, &plan->views[i].view, &plan->views[i].lights);
    if (rows < height && (plan->given.needs.ssao || plan->given.needs.effects))
        plan_whole_view(plan);
    return true;
}

/* All that is taken at the pixels' centres: the picture too, if it has one sample. */
static void add_centres(struct view_steps *steps, bool data)
{
    const struct needs *needs = &steps->plan->given.needs;
    bool shades = needs->shading && steps->plan->given.job->settings.samples == 1;
    bool ssao = needs->ssao && !steps->whole;
    if (!shades && !data && !needs->guide && !ssao)
        return;
    add_gbuffer(steps, data || needs->guide ? GBUFFER_FOR_CENTRES : GBUFFER_FOR_ONE_SAMPLE,
                opaque_meshes_of(steps));
    if (ssao)
        add_ssao(steps);
    if (shades || (data && needs->light_lists))
        add_local_lights(steps);
    if (shades)
        add_shading(steps, view_meshes(steps, &steps->view->draws.blended, MESHES_FORWARD));
    if (data || needs->guide)
        add_blended_data(steps);
    if (needs->guide)
        add_guide(steps);
    if (data)
        add_data_outputs(steps);
}

/* From a G-buffer of their own, where some of the picture's objects stay out of them. */
static void add_data_apart(struct view_steps steps)
{
    steps.view = view_for_data(steps.builder->plan, steps.view);
    add_gbuffer(&steps, GBUFFER_FOR_CENTRES, opaque_meshes_of(&steps));
    if (steps.plan->given.needs.light_lists)
        add_local_lights(&steps);
    add_blended_data(&steps);
    add_data_outputs(&steps);
}

static void add_samples(struct view_steps *steps)
{
    const struct plan *plan = steps->plan;
    steps->builder->aim.samples = plan->pass_count;
    struct opaque_meshes opaque = opaque_meshes_of(steps);
    const struct mesh_list *blended =
        view_meshes(steps, &steps->view->draws.blended, MESHES_FORWARD);
    for (int pass = 0; pass < plan->pass_count; pass++) {
        steps->builder->aim.sample = pass;
        add_gbuffer(steps, plan->multisampled ? GBUFFER_FOR_FOUR_SAMPLES : GBUFFER_FOR_ONE_SAMPLE,
                    opaque);
        add_local_lights(steps);
        add_shading(steps, blended);
    }
    steps->builder->aim = at_centres;
}

static void add_whole_ssao(struct view_steps *whole)
{
    whole->builder->view = whole->view;
    whole->builder->stage = "scene";
    add_light_table(whole);
    add_gbuffer(whole, GBUFFER_FOR_ONE_SAMPLE, opaque_meshes_of(whole));
    add_ssao(whole);
}

static void add_band(struct view_steps *steps, struct shadow_targets shadows)
{
    const struct plan_request *given = &steps->plan->given;
    steps->builder->view = steps->view;
    steps->builder->stage = "scene";
    add_light_table(steps);
    add_view_shadows(steps, shadows);
    if (given->needs.ssao && steps->whole)
        add_rows_from_whole(steps, ROLE_SSAO);
    if (steps->sweep != SWEEP_OUTPUTS) {
        add_samples(steps);
        if (steps->sweep == SWEEP_OPAQUE_BEHIND)
            add_backdrop(steps, steps->now, steps->plan->pass_count);
        else
            add_veiled_backdrop(steps, steps->veil, steps->plan->pass_count);
        return;
    }
    bool apart = given->needs.data && given->scene->census.outside_data;
    add_centres(steps, given->needs.data && !apart);
    if (apart)
        add_data_apart(*steps);
    if (given->needs.shading && given->job->settings.samples > 1)
        add_samples(steps);
    add_shaded_outputs(steps);
}

static void plan_steps(struct plan *plan, struct string_set *warnings)
{
    struct builder builder = {.plan = plan, .view = plan->views, .aim = at_centres};
    struct shadow_targets shadows = add_shadow_maps(&builder);
    bool keeps_whole = plan_keeps_whole_targets(plan);
    struct view_steps whole = {&builder, plan, &plan->views[plan->band_count],
                               .warnings = warnings};
    struct view_steps band = {0};
    if (keeps_whole && plan->given.needs.ssao)
        add_whole_ssao(&whole);
    struct backdrop backdrop = {0};
    bool glass = plan->given.needs.shading && survey_has_glass(&plan->survey);
    size_t sweeps = glass && plan->band_count > 1 ? 2 + plan->survey.glass.layered : 1;
    for (size_t i = 0; i < sweeps * plan->band_count; i++) {
        band = (struct view_steps){&builder,
                                   plan,
                                   &plan->views[i % plan->band_count],
                                   warnings,
                                   keeps_whole ? &whole : NULL,
                                   .backdrop = &backdrop,
                                   .sweep = (enum sweep)((i / plan->band_count + 1) % sweeps)};
        add_band(&band, shadows);
    }
    builder.view = &plan->views[plan->view_count - 1];
    if (plan->given.needs.effects)
        add_effects(keeps_whole ? &whole : &band);
    builder_finish(&builder);
}

bool plan_frame(struct plan *plan, const struct plan_request *request, struct string_set *warnings,
                struct error *err)
{
    *plan = (struct plan){.given = *request};
    int max_side = request->can->max_side;
    if (request->view->width > max_side || request->view->height > max_side)
        return FAIL(err, ERROR_LIMIT, "the device draws images of at most %d pixels a side",
                    max_side);
    plan->survey = survey_view(request, &plan->arena);
    plan->sky_shadows = sky_shadow_plan(request, &plan->arena);
    plan->ground = ground_plan(request, &plan->arena);
    if (!plan_views(plan, choose_for_frame(plan), warnings, err))
        return false;
    plan_steps(plan, warnings);
    fit_lobes_to_samplers(plan, warnings);
    choose_shaders(plan);
    return true;
}

void plan_release(struct plan *plan)
{
    arena_release(&plan->arena);
}
