#include "renderer/passes/resolve.h"

#include "renderer/passes/background_image.h"

void pass_resolve(struct run *run)
{
    struct gl *gl = run->gl;
    const struct step *step = run->step;
    bool panorama = step->sum_of && request_shows_sky(&run->plan->given);
    bool image =
        step->sum_of && run->plan->given.background_image && !panorama && step->layer != ROLE_GLOW;
    struct defines defines = run_defines(run);
    if (step->sum_of)
        define_number(&defines, "BACKGROUND", step->sum_of);
    define_if(&defines, step->encodes, "FINISH_PICTURE");
    define_if(&defines, step->layer == ROLE_COLOR, "TONE_MAPPED");
    define_if(&defines, step->layer == ROLE_GLOW && run->writes[ROLE_RESULT]->format == GL_RGBA16F,
              "HALF_FLOAT");
    define_if(&defines, image, "BACKGROUND_IMAGE");
    define_if(&defines, image && run->plan->given.lens_part, "LENS");
    define_if(&defines, panorama, "PANORAMA");
    define_if(&defines, panorama && step->layer != ROLE_RADIANCE, "EXPOSED");
    if (panorama)
        run_define_tone_map(run, &defines);
    run_use_fullscreen(run, "resolve.frag", &defines);
    gl_set_state((struct gl_state){0});
    if (panorama)
        program_bind(gl, "u_panorama", run->plan->given.sky->panorama,
                     gl_sampler(gl, (struct sampler){.wrap_v = WRAP_CLAMP, .mip = MIP_NONE}));
    if (image)
        run_bind_background(run);
    if (step->layer == ROLE_GLOW) /* a sky is light and may glow; a background colour is not */
        PROGRAM_SET(gl, "u_background", 0, 0, 0, 0);
    gl_draw_fullscreen(gl);
}
