#include "renderer/plan/output_steps.h"

#include "renderer/encode/encode.h"
#include "renderer/plan/band_steps.h"
#include "renderer/plan/label_steps.h"
#include "renderer/plan/lobe_steps.h"

void add_guide(struct view_steps *steps)
{
    steps->builder->stage = "guide";
    struct step *step = add_step(steps->builder, PASS_GUIDE, "an effect needs depth or motion");
    READ_ROLES(steps, step, ROLE_DEPTH, ROLE_PROBE);
    steps->now[ROLE_GUIDE] = step->writes[ROLE_RESULT] =
        add_target(steps->builder, "guide", TARGET_RG32UI);
    add_rows_to_whole(steps, ROLE_GUIDE);
}

/* Without a `source`, the output is zeros. */
static void add_read(struct view_steps *steps, enum pass pass, size_t output,
                     struct plan_target *source)
{
    struct step *step =
        add_step(steps->builder, pass, steps->plan->given.job->outputs[output].name);
    step->index = output;
    step->reads[ROLE_SOURCE] = source;
}

static struct plan_target *add_decoding(struct view_steps *steps, size_t output)
{
    enum channel channel = steps->plan->given.job->outputs[output].channel;
    const struct channel_row *row = &channel_rows[channel];
    struct step *step = add_step(steps->builder, PASS_CHANNEL, "decoded as the lighting sees it");
    step->index = output;
    READ_ROLES(steps, step, ROLE_DEPTH);
    if (row->needs & NEEDS_MATERIALS)
        READ_ROLES(steps, step, ROLE_PAINT, ROLE_SURFACE, ROLE_NORMAL);
    if (row->needs & NEEDS_EMISSION)
        READ_ROLES(steps, step, ROLE_EMISSION);
    read_lobes(steps, step, row->lobes);
    if (row->needs & NEEDS_UVS)
        READ_ROLES(steps, step, ROLE_PROBE);
    if (row->needs & NEEDS_TRUTH)
        READ_ROLES(steps, step, ROLE_TRUTH);
    if (row->needs & NEEDS_LIGHT_LISTS)
        READ_ROLES(steps, step, ROLE_TILE_LISTS, ROLE_VOLUME_LIGHT);
    if (row->needs & NEEDS_SSAO)
        READ_ROLES(steps, step, ROLE_SSAO);
    if ((row->needs & NEEDS_SSAO) && !steps->now[ROLE_SSAO])
        warnings_add(steps->warnings, "the channel %s is 1 throughout: settings.ssao is off",
                     row->name);
    bool vector = channel_raster_type(channel) == RASTER_VECTOR;
    return step->writes[ROLE_RESULT] =
               add_zeroed_target(steps->builder, row->name, vector ? TARGET_RGBA32F : TARGET_RGBA8);
}

static void add_data_output(struct view_steps *steps, size_t output)
{
    static const enum role stored[] = {[SOURCE_IDS] = ROLE_IDS,
                                       [SOURCE_TARGET0] = ROLE_PAINT,
                                       [SOURCE_TARGET1] = ROLE_SURFACE,
                                       [SOURCE_TARGET2] = ROLE_NORMAL};
    const struct plan_request *given = &steps->plan->given;
    const struct channel_row *row = &channel_rows[given->job->outputs[output].channel];
    if (row->source == SOURCE_PICTURE || row->source == SOURCE_RADIANCE ||
        row->source == SOURCE_ANNOTATIONS)
        return;
    /* For the channel that datasets ask for most, a CPU saves a whole pass this way. */
    if (row->source == SOURCE_DEPTH && given->can->tuned_for_cpu && given->can->depth_reading &&
        given->job->settings.reconstruct != RECONSTRUCT_FRUSTUM) {
        add_read(steps, PASS_READ_DEPTH, output, steps->now[ROLE_DEPTH]);
    } else if (row->source == SOURCE_DEPTH || row->source == SOURCE_DECODED) {
        add_read(steps, PASS_READ, output, add_decoding(steps, output));
    } else if (row->source == SOURCE_TRACED) {
        add_read(steps, PASS_READ, output, add_trace(steps, output));
    } else {
        add_read(steps, PASS_READ, output, steps->now[stored[row->source]]);
        if (!steps->now[stored[row->source]])
            warnings_add(steps->warnings, "the channel %s is empty: the layout %s has two targets",
                         row->name, layout_names[steps->plan->layout]);
    }
}

void add_data_outputs(struct view_steps *steps)
{
    steps->builder->stage = "channels";
    for (size_t i = 0; i < steps->plan->given.job->output_count; i++)
        add_data_output(steps, i);
    if (steps->plan->given.needs.annotations)
        add_annotations(steps);
}

/* Replaces the layer's sum by its mean, with the blended surfaces, over the background. */
static void add_resolve(struct view_steps *steps, enum role layer, enum target_format format)
{
    struct step *step = add_step(steps->builder, PASS_RESOLVE, "the samples over the background");
    step->layer = layer;
    step->sum_of = steps->plan->pass_count;
    step->tone_map = steps->plan->given.job->settings.tone_map;
    step->encodes = format == TARGET_RGBA8;
    step->reads[ROLE_SOURCE] = steps->now[layer];
    step->reads[ROLE_ADDEND] = steps->veil[layer];
    READ_ROLES(steps, step, ROLE_GROUND);
    steps->now[layer] = step->writes[ROLE_RESULT] =
        add_target(steps->builder, step->encodes ? "picture" : role_names[layer], format);
}

static void add_reads(struct view_steps *steps, enum channel_source source,
                      struct plan_target *target)
{
    const struct job *job = steps->plan->given.job;
    steps->builder->stage = "readback";
    for (size_t i = 0; i < job->output_count; i++)
        if (channel_rows[job->outputs[i].channel].source == source)
            add_read(steps, PASS_READ, i, target);
}

/* Half floats are slower on a CPU, but a banded frame has no room for more. */
static void add_effect_sources(struct view_steps *steps)
{
    const struct plan_request *given = &steps->plan->given;
    enum target_format format = steps->whole ? TARGET_RGBA16F : TARGET_RGBA32F;
    if (given->needs.glow) {
        add_resolve(steps, ROLE_GLOW, format);
        add_rows_to_whole(steps, ROLE_GLOW);
    }
    add_resolve(steps, ROLE_COLOR, given->can->float_filter ? format : TARGET_RGBA16F);
    add_rows_to_whole(steps, ROLE_COLOR);
}

void add_shaded_outputs(struct view_steps *steps)
{
    const struct needs *needs = &steps->plan->given.needs;
    if (needs->radiance) {
        steps->builder->stage = "resolve";
        add_resolve(steps, ROLE_RADIANCE, TARGET_RGBA32F);
        add_reads(steps, SOURCE_RADIANCE, steps->now[ROLE_RADIANCE]);
    }
    steps->builder->stage = "resolve";
    if (needs->effects) {
        add_effect_sources(steps);
    } else if (needs->picture) {
        if (!steps->picture)
            add_resolve(steps, ROLE_COLOR, TARGET_RGBA8);
        add_reads(steps, SOURCE_PICTURE, steps->picture ? steps->picture : steps->now[ROLE_COLOR]);
    }
}

static void add_guide_widening(struct view_steps *steps)
{
    steps->builder->stage = "guide";
    struct step *step =
        add_step(steps->builder, PASS_WIDEN_GUIDE, "a smooth edge goes with the nearer surface");
    READ_ROLES(steps, step, ROLE_GUIDE);
    steps->now[ROLE_GUIDE] = step->writes[ROLE_RESULT] =
        add_target(steps->builder, "guide", TARGET_RG32UI);
}

static void add_effect(struct view_steps *steps, size_t index)
{
    const struct effect_needs *needs = &effect_needs[steps->plan->given.job->post[index].effect];
    struct plan_target **color = &steps->now[ROLE_COLOR];
    steps->builder->stage = needs->name;
    struct step *step = add_step(steps->builder, PASS_EFFECT, needs->name);
    step->index = index;
    step->reads[ROLE_GUIDE] = needs->guide ? steps->now[ROLE_GUIDE] : NULL;
    step->reads[ROLE_GLOW] = needs->glow ? steps->now[ROLE_GLOW] : NULL;
    if (!needs->in_place) {
        step->reads[ROLE_SOURCE] = *color;
        *color = add_target(steps->builder, "color", (*color)->format);
    }
    step->writes[ROLE_RESULT] = *color;
}

void add_effects(struct view_steps *steps)
{
    const struct plan_request *given = &steps->plan->given;
    if (given->needs.guide && given->job->settings.samples > 1)
        add_guide_widening(steps);
    for (size_t i = 0; i < given->job->post_count; i++)
        add_effect(steps, i);
    steps->builder->stage = "resolve";
    struct step *step = add_step(steps->builder, PASS_RESOLVE, "encodes the picture");
    step->encodes = true;
    step->reads[ROLE_SOURCE] = steps->now[ROLE_COLOR];
    step->writes[ROLE_RESULT] = add_target(steps->builder, "picture", TARGET_RGBA8);
    add_reads(steps, SOURCE_PICTURE, step->writes[ROLE_RESULT]);
}
