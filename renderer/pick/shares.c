#include "renderer/pick/shares.h"

#include "base/memory.h"

#include <string.h>

/* Each is a strip of the frame, or all of it if there is glass or distortion. */
enum { MOST_DRAWINGS = 256 };

struct measuring {
    const struct picking *picking;
    struct shares *shares;
    struct job job; /* whose one output is radiance */
    struct job_scene dark;
    struct job_light *lights; /* room for all */
    int drawings;
    struct error *err;
};

static bool draw_pixel(struct measuring *measuring, const struct job_scene *setting,
                       const struct scene *scene, struct radiance *radiance)
{
    const struct picking *picking = measuring->picking;
    struct plan_request request = *picking->request;
    request.job = &measuring->job;
    request.needs = needs_of(request.job);
    request.setting = setting;
    request.scene = scene;
    request.previous_scene = request.next_scene = NULL;
    request.previous_view = request.next_view = NULL;
    request.lens_flow = false;
    if (!setting->background_image.image)
        request.background_image = NULL;
    request.only_row = (struct optional_int){!request.view->distortion, picking->y};
    struct raster image = {0};
    struct view_drawing drawing = {&request, picking->library, .execution = picking->execution};
    drawing.execution.outputs = &image;
    bool ok = view_draw(&drawing, measuring->err);
    if (image.lent)
        glFinish();
    size_t pixel = (size_t)picking->y * request.view->width + picking->x;
    if (ok)
        memcpy(radiance->rgb, (const float *)image.pixels + 4 * pixel, sizeof radiance->rgb);
    raster_release(image);
    measuring->drawings++;
    return ok;
}

/* Two shaders may round the same light differently, and that is no share. */
static struct radiance beyond(struct radiance radiance, struct radiance base)
{
    for (int i = 0; i < 3; i++) {
        float more = radiance.rgb[i] - base.rgb[i];
        radiance.rgb[i] = fabsf(more) > 1e-5F * base.rgb[i] ? more : 0;
    }
    return radiance;
}

/* With only the listed lights, in rising order. The others with shadows stay, at no strength, so
 * that the shadow maps are the frame's. */
static bool measure(struct measuring *measuring, struct job_scene setting, const size_t *places,
                    size_t count, struct radiance *share)
{
    const struct plan_request *request = measuring->picking->request;
    struct scene scene = *request->scene;
    setting.lights = measuring->lights;
    setting.light_count = scene.light_count = 0;
    for (size_t i = 0, next = 0; i < request_light_count(request); i++) {
        struct job_light light = *request_light(request, i);
        bool listed = next < count && places[next] == i;
        next += listed;
        light.intensity = listed ? light.intensity : 0;
        if (listed || light.shadows)
            measuring->lights[setting.light_count++] = light;
    }
    struct radiance drawn = {0};
    bool ok = draw_pixel(measuring, &setting, &scene, &drawn);
    *share = beyond(drawn, measuring->shares->emission);
    return ok;
}

/* Halves the group until each light in it has its own share. A dark group ends that early. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the count has bits */
static bool measure_group(struct measuring *measuring, const size_t *places, size_t count)
{
    struct shares *shares = measuring->shares;
    struct radiance share = {0};
    if (count && !measure(measuring, measuring->dark, places, count, &share))
        return false;
    if (count == 1)
        shares->lights[*places] = share;
    if (count <= 1 || radiance_is_black(share))
        return true;
    if (measuring->drawings < MOST_DRAWINGS)
        return measure_group(measuring, places, count / 2) &&
               measure_group(measuring, places + count / 2, count - count / 2);
    for (int i = 0; i < 3; i++)
        shares->rest.rgb[i] += share.rgb[i];
    for (size_t i = 0; i < count; i++)
        shares->lumped[places[i]] = true;
    return true;
}

static bool measure_lights(struct measuring *measuring, const bool *likely, struct arena *arena)
{
    size_t count = request_light_count(measuring->picking->request), grouped = 0;
    size_t *group = ARENA_NEW(arena, size_t, count);
    /* SSAO dims only the light from all around, and would be drawn for the whole image each time.
     */
    measuring->job.settings.ssao.enabled = false;
    for (size_t i = 0; i < count; i++)
        if (!likely[i] || measuring->drawings >= MOST_DRAWINGS)
            group[grouped++] = i;
        else if (!measure_group(measuring, &i, 1))
            return false;
    return measure_group(measuring, group, grouped);
}

bool shares_measure(struct shares *shares, const struct picking *picking, const bool *likely,
                    struct arena *arena, struct error *err)
{
    const struct plan_request *request = picking->request;
    size_t count = request_light_count(request);
    *shares = (struct shares){.lights = ARENA_NEW(arena, struct radiance, count),
                              .lumped = ARENA_NEW(arena, bool, count)};
    /* A shadow on the background is not a sum of lights, so they are measured before black. */
    struct job_scene lit = *request->setting;
    lit.background = (struct optional_vector){0};
    lit.background_image.image = NULL;
    lit.environment.visible = false;
    struct measuring measuring = {
        picking, shares, *request->job, lit, ARENA_NEW(arena, struct job_light, count), .err = err};
    measuring.dark.ambient = (struct job_ambient){0};
    measuring.dark.environment.intensity = 0;
    struct job_scene ambient = measuring.dark, environment = measuring.dark;
    ambient.ambient = lit.ambient;
    environment.environment = lit.environment;

    struct radiance before_black = {0};
    bool ok = draw_pixel(&measuring, request->setting, request->scene, &shares->total) &&
              draw_pixel(&measuring, &lit, request->scene, &before_black) &&
              measure(&measuring, measuring.dark, NULL, 0, &shares->emission) &&
              (!lit.ambient.given || measure(&measuring, ambient, NULL, 0, &shares->ambient)) &&
              (!request->sky || measure(&measuring, environment, NULL, 0, &shares->environment));
    shares->background = beyond(shares->total, before_black);
    return ok && measure_lights(&measuring, likely, arena);
}
