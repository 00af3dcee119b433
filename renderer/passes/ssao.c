#include "renderer/passes/frame.h"

/* Draws the program in use into a new target, in place of frame->ssao. */
static void replace_ssao(struct frame *frame, float radius)
{
    struct gl *gl = frame->gl;
    struct target *depth = gbuffer_depth_copy(frame);
    struct target *result = target_take(gl, GL_R32UI, frame->view->width, frame->view->height);
    targets_attach(&result, 1, depth);
    gl_set_state((struct gl_state){0});
    /* No depth, and open: a sample beside the pixel's centre may find a surface there. */
    glClearBufferuiv(GL_COLOR, 0, (const GLuint[4]){255});
    gl_set_state((struct gl_state){.depth_test = GL_LESS, .scissor = &frame->covered});
    frame_bind(frame);
    PROGRAM_SET(gl, "u_radius", radius);
    gl_draw_fullscreen(gl);
    target_give_back(&frame->ssao);
    frame->ssao = result;
}

void pass_ssao(struct frame *frame)
{
    frame_stage(frame, "ssao");
    const struct job_settings *settings = &frame->job->settings;
    float radius = (float)(settings->ssao.radius.given ? settings->ssao.radius.value
                                                       : 0.06 * frame->subject_size);

    /* The blur pools 16 pixels with different samples, so each needs but an eighth of them. */
    enum { MOST_TAPS = 8 };
    int samples = settings->ssao.blur ? (settings->ssao.samples + 7) / 8 : settings->ssao.samples;
    int rounds = (samples + MOST_TAPS - 1) / MOST_TAPS;
    struct defines defines = frame_defines(frame);
    define_number(&defines, "ROUNDS", rounds);
    define_number(&defines, "TAPS", (samples + rounds - 1) / rounds);
    program_use_fullscreen(frame->gl, "ssao.frag", &defines);
    replace_ssao(frame, radius);
    for (int axis = 0; axis < 2 && settings->ssao.blur; axis++) {
        program_use_fullscreen(frame->gl, "ssao_blur.frag", NULL);
        PROGRAM_SET(frame->gl, "u_axis", axis == 0, axis == 1);
        replace_ssao(frame, radius);
    }
}
