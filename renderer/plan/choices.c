#include "renderer/plan/choices.h"

#include "base/memory.h"
#include "renderer/plan/cull_choice.h"

#include <assert.h>
#include <stdlib.h>

static void note(struct plan *plan, const char *what, const char *value, const char *why)
{
    assert(plan->choice_count < MOST_CHOICES);
    plan->choices[plan->choice_count++] = (struct choice){what, value, why};
}

static void choose_layout(struct plan *plan)
{
    const struct plan_request *given = &plan->given;
    const struct survey *survey = &plan->survey;
    const char *why = "nothing in view shows the steps of 8-bit normals";
    plan->layout = LAYOUT_OCTAHEDRAL64;
    if (given->job->settings.gbuffer.given) {
        plan->layout = given->job->settings.gbuffer.value;
        why = "settings.gbuffer asks for it";
    } else if (!given->needs.materials) {
        why = "no output needs normals";
    } else if (survey->lit && given->sky && given->sky->sunny) {
        plan->layout = LAYOUT_PRECISE96;
        why = "the environment has a sun";
    } else if (survey->glossy) {
        plan->layout = LAYOUT_PRECISE96;
        char *text = memory_printf("%s is smooth enough to mirror",
                                   given->setting->objects[survey->glossy->object].path);
        why = arena_strdup(&plan->arena, text);
        free(text);
    }
    note(plan, "layout", layout_names[plan->layout], why);
}

static const char *reason_against_multisampling(const struct plan *plan)
{
    const struct plan_request *given = &plan->given;
    enum { MOST_PIXELS = 3840 * 2160, MOST_SHADED_LAYERS = 7 };
    const struct job *job = given->job;
    if (job->settings.samples != 4)
        return "a G-buffer holds one sample or four";
    if (!given->can->multisampling)
        return "the device cannot multisample a G-buffer";
    /* Measured: with more, four passes that skip what is hidden are faster. */
    if (given->can->tuned_for_cpu && plan->survey.mapped_layers > MOST_SHADED_LAYERS &&
        plan->culling.method != CULL_BY_DEPTHS)
        return "very many maps overlap, and llvmpipe would read them for hidden samples too";
    if ((size_t)job->width * job->height > MOST_PIXELS)
        return "so large a G-buffer would take too much memory four times over";
    return NULL;
}

static void choose_sampling(struct plan *plan)
{
    int samples = plan->given.job->settings.samples;
    const char *against = reason_against_multisampling(plan);
    plan->multisampled = !against;
    plan->pass_count = against ? samples : 1;
    if (!plan->given.needs.shading || samples == 1)
        note(plan, "samples", "one, at the centre",
             plan->given.needs.shading ? "settings.samples is 1" : "no output is anti-aliased");
    else if (against)
        note(plan, "samples", "the frame is drawn once for each", against);
    else
        note(plan, "samples", "four in one G-buffer", "only edges are shaded more than once");
}

static bool maps_overlap_much(const struct plan *plan)
{
    return plan->survey.mapped_layers > 3;
}

/* Where maps overlap several times, drawing the triangles twice is cheaper for a CPU than reading
 * texels that end up hidden. */
static void choose_depth_first(struct plan *plan)
{
    const struct plan_request *given = &plan->given;
    struct rect covered = {0};
    for (size_t i = 0; i < given->scene->draw_count && maps_overlap_much(plan); i++)
        if (!rect_is_empty(plan->survey.rects[i]))
            covered = rect_union(covered, plan->survey.rects[i]);
    const char *against = !given->can->tuned_for_cpu  ? "a GPU hides texels cheaply"
                          : !given->can->clip_control ? "shaders write the depth"
                          : !maps_overlap_much(plan)  ? "few maps overlap"
                          : plan->multisampled ? "hidden samples would be shaded all the same"
                          : plan->culling.method == CULL_BY_DEPTHS ? "hidden triangles are culled"
                          : (double)plan->survey.vertex_count > rect_area(covered) / 2
                              ? "the vertices cost more than the texels"
                              : NULL;
    plan->depth_first = !against;
    note(plan, "depth first", against ? "no" : "yes", against ? against : "many maps overlap");
}

static void choose_culling(struct plan *plan)
{
    static const char *const methods[] = {[CULL_CLUSTERS] = "what is out of view",
                                          [CULL_BY_BOXES] = "triangles, by their sides and boxes",
                                          [CULL_BY_DEPTHS] =
                                              "triangles, by their depths at the samples"};
    const char *why;
    plan->culling = culling_for(plan, &why);
    note(plan, "culling", methods[plan->culling.method], why);
}

static int choose_band_rows(struct plan *plan)
{
    enum { MOST_WHOLE_PIXELS = 4096 * 4096, BAND_ROWS = 512 };
    const struct job *job = plan->given.job;
    bool large = (size_t)job->width * job->height > MOST_WHOLE_PIXELS;
    int rows = large ? BAND_ROWS : job->height;
    if (large && (plan->given.needs.ssao || plan->given.needs.effects))
        rows /= 2; /* whole targets take most of the room */
    if (plan->given.can->band_rows > 0)
        rows = plan->given.can->band_rows;
    bool banded = rows < job->height;
    note(plan, "views", banded ? "bands of rows" : "the whole image",
         banded ? "they keep the targets small" : "it has at most 4096 x 4096 pixels");
    return banded ? rows : job->height;
}

int choose_for_frame(struct plan *plan)
{
    choose_layout(plan);
    choose_culling(plan);
    choose_sampling(plan);
    choose_depth_first(plan);
    return choose_band_rows(plan);
}

void choose_shaders(struct plan *plan)
{
    plan->general_variants = general_variants_for(plan->steps, &plan->arena);
    if (plan->general_variants)
        note(plan, "mesh shaders", "general",
             "one for each kind of material would take long to build");
}

static const char *reason_against_plain(const struct plan *plan, const struct plan_view *view)
{
    return plan->pass_count > 1              ? "several passes add up"
           : plan->given.needs.radiance      ? "radiance is an output"
           : plan->given.job->post_count     ? "post effects follow"
           : survey_has_glass(&plan->survey) ? "glass needs the light behind it"
           : plan->ground.side               ? "the ground shades the background"
           : view->draws.blended.count       ? "blended surfaces lie over the lit ones"
           : request_shows_sky(&plan->given) ? "the sky is the background"
           : plan->given.background_image    ? "an image is the background"
                                             : NULL;
}

/* Measured: on llvmpipe tiles win at every count. On a GPU they make the CPU wait for the depth of
 * each tile, which costs more than a few volumes do, unless the frame needs tiles anyway or can
 * find them in a compute shader. */
static enum local_method choose_local_method(const struct plan *plan, const struct plan_view *view,
                                             struct string_set *warnings, const char **why)
{
    /* The bits of so many fit the least shared memory that GLES allows. */
    enum { MOST_CHEAP_VOLUMES = 6, MOST_COMPUTED_LIGHTS = 65536 };
    const struct plan_request *given = &plan->given;
    const struct job_settings *settings = &given->job->settings;
    size_t count = view->lights.local_count;
    *why = "no light with a range reaches the view";
    if (count == 0)
        return LOCAL_NONE;
    *why = "settings.lighting asks for it";
    if (settings->lighting == LIGHTING_VOLUMES && given->can->float_blend)
        return LOCAL_VOLUMES;
    if (settings->lighting == LIGHTING_VOLUMES) {
        *why = "volumes need GL_EXT_float_blend, which the device lacks";
        warnings_add(warnings, "settings.lighting: %s; tiles give the same picture", *why);
    }
    bool gpu = !given->can->tuned_for_cpu;
    if (gpu && view->plain && !given->needs.light_lists && count <= MOST_COMPUTED_LIGHTS) {
        *why = "the CPU need not wait for the depths";
        return LOCAL_COMPUTED_TILES;
    }
    if (settings->lighting != LIGHTING_AUTO)
        return LOCAL_TILES;
    bool volumes = gpu && given->can->float_blend && count <= MOST_CHEAP_VOLUMES &&
                   settings->samples != 4 && !view->draws.blended.count;
    *why = volumes ? "a few cost a GPU less than waiting for the depths" : "they are the faster";
    return volumes ? LOCAL_VOLUMES : LOCAL_TILES;
}

void choose_for_view(struct plan *plan, struct plan_view *view, struct string_set *warnings)
{
    static const char *const methods[] = {[LOCAL_NONE] = "none",
                                          [LOCAL_TILES] = "tiles",
                                          [LOCAL_COMPUTED_TILES] = "tiles in a compute shader",
                                          [LOCAL_VOLUMES] = "volumes"};
    const char *against = reason_against_plain(plan, view), *why;
    view->plain = !against;
    view->lights.method = choose_local_method(plan, view, warnings, &why);
    /* Measured on an H100: a compute shader lights a frame up to seven times as fast. */
    view->computed =
        view->lights.method == LOCAL_COMPUTED_TILES ||
        (view->lights.method == LOCAL_NONE && view->plain && !plan->given.can->tuned_for_cpu);
    if (view != plan->views || !plan->given.needs.shading)
        return;
    note(plan, "local lights", methods[view->lights.method], why);
    note(plan, "tone map",
         against ? "in the shading passes, before a resolve" : "in lighting, which encodes too",
         against ? against : "nothing else needs the light");
}
