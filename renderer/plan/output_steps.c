#include "renderer/plan/output_steps.h"

#include "renderer/encode/encode.h"

void add_guide(struct view_steps *steps)
{
    steps->builder->stage = "guide";
    struct step *step = add_step(steps->builder, PASS_GUIDE, "an effect needs depth or motion");
    READ_ROLES(steps, step, ROLE_DEPTH, ROLE_PROBE);
    steps->now[ROLE_GUIDE] = step->writes[ROLE_RESULT] =
        add_target(steps->builder, "guide", TARGET_RGBA32F);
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
    if (row->source == SOURCE_PICTURE || row->source == SOURCE_RADIANCE)
        return;
    /* For the channel that datasets ask for most, a CPU saves a whole pass this way. */
    if (row->source == SOURCE_DEPTH && given->can->tuned_for_cpu && given->can->depth_reading &&
        given->job->settings.reconstruct != RECONSTRUCT_FRUSTUM) {
        add_read(steps, PASS_READ_DEPTH, output, steps->now[ROLE_DEPTH]);
    } else if (row->source == SOURCE_DEPTH || row->source == SOURCE_DECODED) {
        add_read(steps, PASS_READ, output, add_decoding(steps, output));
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
    steps->now[layer] = step->writes[ROLE_RESULT] =
        add_target(steps->builder, step->encodes ? "picture" : role_names[layer], format);
}

static void add_effects(struct view_steps *steps)
{
    const struct job *job = steps->plan->given.job;
    enum target_format format =
        steps->plan->given.can->float_filter ? TARGET_RGBA32F : TARGET_RGBA16F;
    add_resolve(steps, ROLE_COLOR, format);
    for (size_t i = 0; i < job->post_count; i++) {
        const struct effect_needs *needs = &effect_needs[job->post[i].effect];
        steps->builder->stage = needs->name;
        struct step *step = add_step(steps->builder, PASS_EFFECT, needs->name);
        step->index = i;
        step->reads[ROLE_SOURCE] = steps->now[ROLE_COLOR];
        step->reads[ROLE_GUIDE] = needs->guide ? steps->now[ROLE_GUIDE] : NULL;
        step->reads[ROLE_GLOW] = needs->glow ? steps->now[ROLE_GLOW] : NULL;
        steps->now[ROLE_COLOR] = step->writes[ROLE_RESULT] =
            add_target(steps->builder, "color", format);
    }
    steps->builder->stage = "resolve";
    struct step *step = add_step(steps->builder, PASS_RESOLVE, "encodes the picture");
    step->encodes = true;
    step->reads[ROLE_SOURCE] = steps->now[ROLE_COLOR];
    steps->now[ROLE_COLOR] = step->writes[ROLE_RESULT] =
        add_target(steps->builder, "picture", TARGET_RGBA8);
}

void add_shaded_outputs(struct view_steps *steps)
{
    const struct job *job = steps->plan->given.job;
    const struct needs *needs = &steps->plan->given.needs;
    steps->builder->stage = "resolve";
    if (needs->radiance)
        add_resolve(steps, ROLE_RADIANCE, TARGET_RGBA32F);
    if (needs->glow)
        add_resolve(steps, ROLE_GLOW, TARGET_RGBA32F);
    if (needs->picture && !steps->picture) {
        if (job->post_count)
            add_effects(steps);
        else
            add_resolve(steps, ROLE_COLOR, TARGET_RGBA8);
        steps->picture = steps->now[ROLE_COLOR];
    }
    steps->builder->stage = "readback";
    for (size_t i = 0; i < job->output_count; i++) {
        enum channel_source source = channel_rows[job->outputs[i].channel].source;
        if (source == SOURCE_PICTURE || source == SOURCE_RADIANCE)
            add_read(steps, PASS_READ, i,
                     source == SOURCE_PICTURE ? steps->picture : steps->now[ROLE_RADIANCE]);
    }
}
