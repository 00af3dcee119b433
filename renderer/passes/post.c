#include "renderer/passes/post.h"

struct effect_run {
    const struct run *pass;
    const struct job_effect *effect;
    const struct effect_kind *kind;
    struct target *source, *result;
};

struct effect_kind {
    const char *shader;
    void (*run)(const struct effect_run *run);
    int last_step; /* for run_spreading */
};

/* Each shader says what it takes in u_parameters. */
static void set_parameters(const struct effect_run *run, int bloom_levels)
{
    struct gl *gl = run->pass->gl;
    const struct job_effect *effect = run->effect;
    const struct view *view = &run->pass->view;
    if (effect->effect == EFFECT_DOF) {
        double middle =
            -box_center(box_transform(run->pass->plan->survey.extent.subject, &view->from_world)).z;
        PROGRAM_SET(gl, "u_parameters", effect->focus.given ? (float)effect->focus.value : 0,
                    (float)(middle > 0 ? middle : view->far),
                    effect->aperture.given ? (float)effect->aperture.value : -1,
                    (float)(view->ortho_height ? -view->fy : view->fy));
    } else if (effect->effect == EFFECT_BLOOM) {
        PROGRAM_SET(gl, "u_parameters", (float)effect->threshold,
                    (float)effect->strength / (float)bloom_levels, 0, 0);
    } else {
        PROGRAM_SET(gl, "u_parameters",
                    (float)(effect->effect == EFFECT_BLUR ? effect->radius : effect->shutter), 0, 0,
                    0);
    }
}

struct effect_step {
    int number;
    const struct target *source, *extra;
    int width, height;
    int tile_side, bloom_levels;
};

static void draw_step_to(const struct effect_run *run, struct effect_step step,
                         struct target *result)
{
    struct gl *gl = run->pass->gl;
    target_draw_to(result);
    struct defines defines = {0};
    define_number(&defines, "STEP", step.number);
    program_use_fullscreen(gl, run->kind->shader, &defines);
    set_parameters(run, step.bloom_levels);
    PROGRAM_SET(gl, "u_size", (float)step.width, (float)step.height);
    PROGRAM_SET(gl, "u_tile_side", (float)step.tile_side);
    GLuint sampler = step.source->format == run->result->format ? gl_smooth_sampler(gl) : 0;
    program_bind(gl, "u_source", step.source->texture, sampler);
    if (step.extra) {
        program_bind(gl, "u_tiles", step.extra->texture, 0);
        program_bind(gl, "u_coarse", step.extra->texture, gl_smooth_sampler(gl));
    }
    if (run->pass->reads[ROLE_GUIDE])
        program_bind(gl, "u_guide", run->pass->reads[ROLE_GUIDE]->texture, 0);
    gl_draw_fullscreen(gl);
}

/* To a target of the effect's own, which the caller gives back. */
static struct target *draw_step_as(const struct effect_run *run, struct effect_step step,
                                   GLenum format)
{
    struct target *result = target_take(run->pass->gl, format, step.width, step.height);
    draw_step_to(run, step, result);
    return result;
}

static struct target *draw_step(const struct effect_run *run, struct effect_step step)
{
    return draw_step_as(run, step, run->result->format);
}

/* One full-screen pass. */
static void run_once(const struct effect_run *run)
{
    const struct target *source = run->source;
    draw_step_to(run, (struct effect_step){0, source, NULL, source->width, source->height, 0, 0},
                 run->result);
}

/* A compute shader along the rows, then along the columns. */
static void run_lines(const struct effect_run *run)
{
    enum { GROUP_SIZE = 32 };
    struct gl *gl = run->pass->gl;
    struct defines defines = {0};
    define_if(&defines, run->result->format == GL_RGBA16F, "HALF_FLOAT");
    program_use(gl, program_get(gl, run->kind->shader, NULL, &defines));
    set_parameters(run, 0);
    struct target *images[3] = {
        run->source, target_take(gl, run->result->format, run->result->width, run->result->height),
        run->result};
    for (int axis = 0; axis < 2; axis++) {
        const struct target *source = images[axis];
        program_bind(gl, "u_source", source->texture, 0);
        PROGRAM_SET(gl, "u_axis", axis == 0, axis == 1);
        int lines = axis ? source->width : source->height;
        target_compute(images[axis + 1], (lines + GROUP_SIZE - 1) / GROUP_SIZE, 1);
    }
    target_give_back(&images[1]);
}

/* The steps of shaders/post/spread.glsl. */
static void run_spreading(const struct effect_run *run)
{
    int width = run->source->width, height = run->source->height;
    int side = ((width > height ? width : height) + 31) / 32;
    struct effect_step step = {
        0, run->source, NULL, (width + side - 1) / side, (height + side - 1) / side, side, 0};
    struct target *own_spreads = draw_step_as(run, step, GL_RGBA32F);
    step.number = 1;
    step.extra = own_spreads;
    struct target *spreads = draw_step_as(run, step, GL_RGBA32F), *between = NULL;
    step = (struct effect_step){2, run->source, spreads, width, height, side, 0};
    for (; step.number < run->kind->last_step; step.number++) {
        struct target *before = between;
        step.source = between = draw_step(run, step);
        target_give_back(&before);
    }
    draw_step_to(run, step, run->result);
    target_give_back(&between);
    target_give_back(&own_spreads);
    target_give_back(&spreads);
}

/* From the glow layer down a pyramid of half sizes, up again, and onto the picture. */
static void run_pyramid(const struct effect_run *run)
{
    enum { MOST_LEVELS = 12, SMALLEST_SIDE = 12 };
    struct target *levels[MOST_LEVELS];
    const struct target *finer = run->pass->reads[ROLE_GLOW];
    int count = 0;
    do {
        finer = levels[count] =
            draw_step(run, (struct effect_step){count > 0, finer, NULL, (finer->width + 1) / 2,
                                                (finer->height + 1) / 2, 0, 1});
    } while (++count < MOST_LEVELS && finer->width > SMALLEST_SIDE &&
             finer->height > SMALLEST_SIDE);

    struct target *coarse = levels[count - 1];
    for (int level = count - 2; level >= 0; level--) {
        const struct target *source = levels[level];
        struct target *sum = draw_step(
            run, (struct effect_step){2, source, coarse, source->width, source->height, 0, count});
        target_give_back(&coarse);
        target_give_back(&levels[level]);
        coarse = sum;
    }
    const struct target *source = run->source;
    draw_step_to(run,
                 (struct effect_step){3, source, coarse, source->width, source->height, 0, count},
                 run->result);
    target_give_back(&coarse);
}

static const struct effect_kind effects[EFFECT_COUNT] = {
    [EFFECT_BLUR] = {"blur.comp", run_lines},
    [EFFECT_BLOOM] = {"bloom.frag", run_pyramid},
    [EFFECT_DOF] = {"dof.frag", run_spreading, .last_step = 3},
    [EFFECT_MOTION_BLUR] = {"motion_blur.frag", run_spreading, .last_step = 2},
    [EFFECT_FXAA] = {"fxaa.frag", run_once},
};

void pass_effect(struct run *run)
{
    const struct job_effect *effect = &run->plan->given.job->post[run->step->index];
    const struct effect_kind *kind = &effects[effect->effect];
    struct target *source = run->reads[ROLE_SOURCE], *result = run->writes[ROLE_RESULT];
    kind->run(&(struct effect_run){run, effect, kind, source ? source : result, result});
}

void pass_guide(struct run *run)
{
    const struct plan_request *given = &run->plan->given;
    struct defines defines = run_defines(run);
    bool moving_sky = given->previous_view && request_shows_sky(given);
    define_if(&defines, moving_sky, "MOVING_SKY");
    run_use_fullscreen(run, "guide.frag", &defines);
    gl_set_state((struct gl_state){0});
    if (moving_sky) {
        const struct view *previous = &run->step->view->previous;
        struct mat4 projection = view_projection(previous);
        struct mat4 to_previous = mat4_multiply(&previous->from_world, &run->view.pose);
        program_set_matrix(run->gl, "u_previous_view_clip",
                           mat4_multiply(&projection, &to_previous));
    }
    gl_draw_fullscreen(run->gl);
}

void pass_widen_guide(struct run *run)
{
    run_use_fullscreen(run, "widen_guide.frag", NULL);
    gl_set_state((struct gl_state){0});
    gl_draw_fullscreen(run->gl);
}
