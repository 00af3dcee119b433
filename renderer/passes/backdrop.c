#include "renderer/passes/backdrop.h"

/* The radiance that is stored as 1, so that half floats hold what the picture shows. */
static float unit_of_light(const struct run *run)
{
    double exposure = run->plan->given.job->settings.exposure;
    return exposure > 0 ? (float)(1 / fmax(exposure, 1e-18)) : 1;
}

void pass_backdrop(struct run *run)
{
    struct gl *gl = run->gl;
    int top = run->step->view->top;
    struct defines defines = run_defines(run);
    define_if(&defines, run->reads[ROLE_SOURCE],
              request_shows_sky(&run->plan->given) ? "SKY_BEHIND" : "IMAGE_BEHIND");
    define_if(&defines, run->reads[ROLE_BEHIND_LIT], "VEILING");
    run_use_fullscreen(run, "backdrop.frag", &defines);
    if (run->reads[ROLE_BEHIND_LIT]) {
        backdrop_bind(run);
        program_bind(gl, "u_hiding_sum", run->reads[ROLE_GLOW]->texture, 0);
    }
    program_bind(gl, "u_unlit_sum", run->reads[ROLE_COLOR]->texture, 0);
    program_bind(gl, "u_lit_sum", run->reads[ROLE_RADIANCE]->texture, 0);
    PROGRAM_SET(gl, "u_gathering", (float)top, 1 / (float)run->step->sum_of, unit_of_light(run));
    gl_set_state((struct gl_state){0});
    glViewport(0, top, run->view.width, run->view.height);
    gl_draw_fullscreen(gl);
    if (run->plan->survey.glass.rough && top + run->view.height == run->plan->given.view->height) {
        target_fill_mipmaps(run->writes[ROLE_BEHIND_LIT]);
        target_fill_mipmaps(run->writes[ROLE_BEHIND_UNLIT]);
    }
}

void backdrop_define(const struct run *run, struct defines *defines)
{
    const struct glass_survey *glass = &run->plan->survey.glass;
    define_if(defines, glass->rough, "ROUGH_GLASS");
    define_if(defines, glass->thick, "THICK_GLASS");
    define_if(defines, glass->dispersing, "DISPERSION");
    define_if(defines, glass->layered, "DIVIDED");
}

void backdrop_bind(const struct run *run)
{
    struct gl *gl = run->gl;
    const struct target *lit = run->reads[ROLE_BEHIND_LIT];
    GLuint sampler = gl_sampler(
        gl, (struct sampler){.wrap_u = WRAP_CLAMP,
                             .wrap_v = WRAP_CLAMP,
                             .mip = run->plan->survey.glass.rough ? MIP_NEAREST : MIP_NONE});
    program_bind(gl, "u_behind_lit", lit->texture, sampler);
    program_bind(gl, "u_behind_unlit", run->reads[ROLE_BEHIND_UNLIT]->texture, sampler);
    PROGRAM_SET(gl, "u_backdrop", (float)lit->width, (float)lit->height,
                (float)run->step->view->top, unit_of_light(run));
}
