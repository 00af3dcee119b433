/* The post chain. An effect is a shader and a row of the table below; the row names one of a few
 * ways to run a shader over the picture. */
#include "renderer/passes/frame.h"

struct effect_run {
    struct frame *frame;
    const struct job_effect *effect;
    const struct effect_kind *kind;
    struct target *source;
};

struct effect_kind {
    const char *name, *shader;
    struct target *(*run)(const struct effect_run *run);
    int last_step; /* for run_spreading */
    bool needs_guide, needs_motion, needs_glow;
};

GLenum post_format(const struct gl *gl)
{
    return gl->device.float_filter ? GL_RGBA32F : GL_RGBA16F;
}

/* Each shader says what it takes in u_parameters. */
static void set_parameters(const struct effect_run *run, int bloom_levels)
{
    const struct frame *frame = run->frame;
    const struct job_effect *effect = run->effect;
    const struct view *view = frame->view;
    if (effect->effect == EFFECT_DOF) {
        double middle =
            -box_center(box_transform(frame->survey.extent.subject, &view->from_world)).z;
        PROGRAM_SET(frame->gl, "u_parameters", effect->focus.given ? (float)effect->focus.value : 0,
                    (float)(middle > 0 ? middle : view->far),
                    effect->aperture.given ? (float)effect->aperture.value : -1,
                    (float)(view->ortho_height ? -view->fy : view->fy));
    } else if (effect->effect == EFFECT_BLOOM) {
        PROGRAM_SET(frame->gl, "u_parameters", (float)effect->threshold,
                    (float)effect->strength / (float)bloom_levels, 0, 0);
    } else {
        PROGRAM_SET(frame->gl, "u_parameters",
                    (float)(effect->effect == EFFECT_BLUR ? effect->radius : effect->shutter), 0, 0,
                    0);
    }
}

struct step {
    int number;
    const struct target *source, *extra;
    int width, height;
    int tile_side, bloom_levels;
};

static struct target *draw_step(const struct effect_run *run, struct step step)
{
    struct gl *gl = run->frame->gl;
    struct target *result = target_take(gl, post_format(gl), step.width, step.height);
    target_draw_to(result);
    struct defines defines = {0};
    define_number(&defines, "STEP", step.number);
    program_use_fullscreen(gl, run->kind->shader, &defines);
    set_parameters(run, step.bloom_levels);
    PROGRAM_SET(gl, "u_size", (float)step.width, (float)step.height);
    PROGRAM_SET(gl, "u_tile_side", (float)step.tile_side);
    GLuint sampler = step.source->format == post_format(gl) ? gl_smooth_sampler(gl) : 0;
    program_bind(gl, "u_source", step.source->texture, sampler);
    if (step.extra) {
        program_bind(gl, "u_tiles", step.extra->texture, 0);
        program_bind(gl, "u_coarse", step.extra->texture, gl_smooth_sampler(gl));
    }
    if (run->frame->guide)
        program_bind(gl, "u_guide", run->frame->guide->texture, 0);
    gl_draw_fullscreen(gl);
    return result;
}

/* One full-screen pass. */
static struct target *run_once(const struct effect_run *run)
{
    const struct target *source = run->source;
    return draw_step(run, (struct step){0, source, NULL, source->width, source->height, 0, 0});
}

/* A compute shader along the rows, then along the columns. */
static struct target *run_lines(const struct effect_run *run)
{
    enum { GROUP_SIZE = 32 };
    struct gl *gl = run->frame->gl;
    struct defines defines = {0};
    define_if(&defines, post_format(gl) == GL_RGBA16F, "HALF_FLOAT");
    program_use(gl, program_get(gl, run->kind->shader, NULL, &defines));
    set_parameters(run, 0);
    struct target *images[3] = {run->source};
    for (int axis = 0; axis < 2; axis++) {
        const struct target *source = images[axis];
        images[axis + 1] = target_take(gl, source->format, source->width, source->height);
        program_bind(gl, "u_source", source->texture, 0);
        PROGRAM_SET(gl, "u_axis", axis == 0, axis == 1);
        int lines = axis ? source->width : source->height;
        target_compute(images[axis + 1], (lines + GROUP_SIZE - 1) / GROUP_SIZE, 1);
    }
    target_give_back(&images[1]);
    return images[2];
}

/* The steps of shaders/post/spread.glsl. */
static struct target *run_spreading(const struct effect_run *run)
{
    int width = run->source->width, height = run->source->height;
    int side = ((width > height ? width : height) + 31) / 32;
    struct step step = {
        0, run->source, NULL, (width + side - 1) / side, (height + side - 1) / side, side, 0};
    struct target *own_spreads = draw_step(run, step);
    step.number = 1;
    step.extra = own_spreads;
    struct target *spreads = draw_step(run, step), *result = NULL;
    for (int number = 2; number <= run->kind->last_step; number++) {
        struct target *before = result;
        result = draw_step(run, (struct step){number, before ? before : run->source, spreads, width,
                                              height, side, 0});
        target_give_back(&before);
    }
    target_give_back(&own_spreads);
    target_give_back(&spreads);
    return result;
}

/* From the glow layer down a pyramid of half sizes, up again, and onto the picture. */
static struct target *run_pyramid(const struct effect_run *run)
{
    enum { MOST_LEVELS = 12, SMALLEST_SIDE = 12 };
    struct target *levels[MOST_LEVELS];
    const struct target *finer = run->frame->sum.of[LAYER_GLOW];
    int count = 0;
    do {
        finer = levels[count] =
            draw_step(run, (struct step){count > 0, finer, NULL, (finer->width + 1) / 2,
                                         (finer->height + 1) / 2, 0, 1});
    } while (++count < MOST_LEVELS && finer->width > SMALLEST_SIDE &&
             finer->height > SMALLEST_SIDE);

    struct target *coarse = levels[count - 1];
    for (int level = count - 2; level >= -1; level--) {
        const struct target *source = level < 0 ? run->source : levels[level];
        struct target *sum = draw_step(run, (struct step){level < 0 ? 3 : 2, source, coarse,
                                                          source->width, source->height, 0, count});
        target_give_back(&coarse);
        if (level >= 0)
            target_give_back(&levels[level]);
        coarse = sum;
    }
    return coarse;
}

static const struct effect_kind effects[EFFECT_COUNT] = {
    [EFFECT_BLUR] = {"blur", "blur.comp", run_lines},
    [EFFECT_BLOOM] = {"bloom", "bloom.frag", run_pyramid, .needs_glow = true},
    [EFFECT_DOF] = {"dof", "dof.frag", run_spreading, .last_step = 3, .needs_guide = true},
    [EFFECT_MOTION_BLUR] = {"motion_blur", "motion_blur.frag", run_spreading, .last_step = 2,
                            .needs_guide = true, .needs_motion = true},
    [EFFECT_FXAA] = {"fxaa", "fxaa.frag", run_once},
};

void post_add_needs(const struct job *job, struct needs *needs)
{
    for (size_t i = 0; i < job->post_count; i++) {
        const struct effect_kind *kind = &effects[job->post[i].effect];
        needs->guide |= kind->needs_guide;
        needs->motion |= kind->needs_motion;
        needs->glow |= kind->needs_glow;
    }
}

void pass_guide(struct frame *frame)
{
    frame_stage(frame, "guide");
    struct gl *gl = frame->gl;
    frame->guide = target_take(gl, GL_RGBA32F, frame->view->width, frame->view->height);
    target_draw_to(frame->guide);
    struct defines defines = frame_defines(frame);
    bool moving_sky = frame->previous_view && frame_shows_sky(frame);
    define_if(&defines, frame->job->settings.samples > 1, "SMOOTH_EDGES");
    define_if(&defines, moving_sky, "MOVING_SKY");
    program_use_fullscreen(gl, "guide.frag", &defines);
    frame_bind(frame);
    if (moving_sky) {
        struct mat4 projection = view_projection(frame->previous_view);
        struct mat4 to_previous =
            mat4_multiply(&frame->previous_view->from_world, &frame->view->pose);
        program_set_matrix(gl, "u_previous_view_clip", mat4_multiply(&projection, &to_previous));
    }
    gl_draw_fullscreen(gl);
}

struct target *pass_post(struct frame *frame, struct target *color)
{
    for (size_t i = 0; i < frame->job->post_count; i++) {
        const struct job_effect *effect = &frame->job->post[i];
        struct effect_run run = {frame, effect, &effects[effect->effect], color};
        frame_stage(frame, run.kind->name);
        color = run.kind->run(&run);
        target_give_back(&run.source);
    }
    return color;
}
