#include "renderer/passes/background_image.h"

void run_bind_background(const struct run *run)
{
    const struct plan_request *given = &run->plan->given;
    const struct background_image *background = given->background_image;
    struct image_crop crop = background_crop(background, given->view->width, given->view->height);
    crop.u[2] += crop.u[1] * (float)run->step->view->top;
    crop.v[2] += crop.v[1] * (float)run->step->view->top;
    program_set(run->gl, "u_image_u", crop.u);
    program_set(run->gl, "u_image_v", crop.v);
    double level = floor(log2(greater(crop.texels_per_pixel, 1)));
    double offset = greater(crop.texels_per_pixel - exp2(level), 0) / 2;
    PROGRAM_SET(run->gl, "u_image_taps", (float)(offset / background->width),
                (float)(offset / background->height), (float)level);
    struct sampler clamped = {WRAP_CLAMP, WRAP_CLAMP, .mip = MIP_NEAREST};
    program_bind(run->gl, "u_image", background->texture, gl_sampler(run->gl, clamped));
}
