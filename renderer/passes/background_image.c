#include "renderer/passes/background_image.h"

#include "renderer/scene/lens_map.h"

static void set_lens(const struct run *run)
{
    const struct lens *lens = &run->plan->given.lens_map->lens;
    const struct view *view = &run->step->view->view;
    struct mat4 to_ray = mat4_from_columns(vec3(1 / view->fx, 0, 0), vec3(0, -1 / view->fy, 0),
                                           view_point_at(view, 0, 0, 1), vec3(0, 0, 0));
    struct mat4 to_pixel =
        mat4_from_columns(vec3(lens->fx, 0, 0), vec3(0, lens->fy, 0),
                          vec3(lens->cx + 0.5, lens->cy + 0.5, 1), vec3(0, 0, 0));
    program_set_matrix(run->gl, "u_lens_ray",
                       mat4_multiply(&run->plan->given.lens_part->pinhole.pose, &to_ray));
    program_set_matrix(run->gl, "u_lens_sensor", mat4_multiply(&to_pixel, &lens->tilt));
    const double *k = lens->below, *p = lens->tangential;
    struct mat4 terms = {0}; /* as columns */
    for (int i = 0; i < 4; i++) {
        terms.m[i][0] = lens->above[i];
        terms.m[i][1] = i < 3 ? k[i] : 0;
        terms.m[i][2] = lens->prism[i];
        terms.m[i][3] = i < 2 ? p[i] : lens->fisheye;
    }
    program_set_matrix(run->gl, "u_lens_terms", terms);
}

void run_bind_background(const struct run *run)
{
    const struct plan_request *given = &run->plan->given;
    const struct background_image *background = given->background_image;
    const struct lens_map *map = given->lens_map;
    struct image_crop crop =
        map ? background_crop(background, map->width, map->height)
            : background_crop(background, given->view->width, given->view->height);
    if (map) {
        set_lens(run);
        crop.texels_per_pixel /= given->view->pixel_size;
    } else {
        crop.u[2] += crop.u[1] * (float)run->step->view->top;
        crop.v[2] += crop.v[1] * (float)run->step->view->top;
    }
    program_set(run->gl, "u_image_u", crop.u);
    program_set(run->gl, "u_image_v", crop.v);
    double level = floor(log2(greater(crop.texels_per_pixel, 1)));
    double offset = greater(crop.texels_per_pixel - exp2(level), 0) / 2;
    PROGRAM_SET(run->gl, "u_image_taps", (float)(offset / background->width),
                (float)(offset / background->height), (float)level);
    struct sampler clamped = {WRAP_CLAMP, WRAP_CLAMP, .mip = MIP_NEAREST};
    program_bind(run->gl, "u_image", background->texture, gl_sampler(run->gl, clamped));
}
