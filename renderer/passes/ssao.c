#include "renderer/passes/ssao.h"

static void draw(const struct run *run, const char *fragment, const struct defines *defines)
{
    const struct plan_request *given = &run->plan->given;
    struct optional_number radius = given->job->settings.ssao.radius;
    run_use_fullscreen(run, fragment, defines);
    gl_set_state((struct gl_state){0});
    /* No depth, and open: a sample beside the pixel's centre may find a surface there. */
    glClearBufferuiv(GL_COLOR, 0, (const GLuint[4]){255});
    gl_set_state(
        (struct gl_state){.depth_test = GL_LESS, .scissor = &run->step->view->draws.covered});
    PROGRAM_SET(run->gl, "u_radius",
                (float)(radius.given ? radius.value : 0.06 * given->subject_size));
    PROGRAM_SET(run->gl, "u_axis", run->step->index == 0, run->step->index == 1);
    gl_draw_fullscreen(run->gl);
}

void pass_ssao(struct run *run)
{
    /* The blur pools 16 pixels with different samples, so each needs but an eighth of them. */
    enum { MOST_TAPS = 8 };
    const struct job_ssao *ssao = &run->plan->given.job->settings.ssao;
    int samples = ssao->blur ? (ssao->samples + 7) / 8 : ssao->samples;
    int rounds = (samples + MOST_TAPS - 1) / MOST_TAPS;
    struct defines defines = run_defines(run);
    define_number(&defines, "ROUNDS", rounds);
    define_number(&defines, "TAPS", (samples + rounds - 1) / rounds);
    draw(run, "ssao.frag", &defines);
}

void pass_ssao_blur(struct run *run)
{
    draw(run, "ssao_blur.frag", NULL);
}
