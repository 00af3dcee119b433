/* All that a frame's plan is made from. */
#pragma once

#include "renderer/plan/abilities.h"
#include "renderer/plan/needs.h"
#include "renderer/scene/background_image.h"
#include "renderer/scene/extent.h"
#include "renderer/scene/sky.h"

struct plan_request {
    const struct job *job;
    struct needs needs;
    const struct job_scene *setting; /* lights, ambient and background */
    const struct scene *scene;
    const struct view *view;
    const struct scene *previous_scene; /* with its view; NULL unless motion is needed and known */
    const struct view *previous_view;
    const struct scene *next_scene; /* likewise, for flow; in the last frame, that frame's own */
    const struct view *next_view;
    bool lens_flow; /* either camera has distortion, so passes/lens_flow.h finishes the flow */
    const struct lens_map *lens_map; /* with `lens_part`, if that is what `view` draws */
    const struct lens_part *lens_part;
    /* For each draw, or NULL: where its triangles have been culled for this view already. */
    const struct placed_draw *const *culled;
    const struct sky *sky;                           /* or NULL */
    const struct background_image *background_image; /* or NULL; a visible sky hides it */
    double subject_size;                             /* one for the whole sequence */
    struct geometry *light_volume;
    struct optional_int only_row; /* the outputs' other rows may be left undefined */

    const struct abilities *can;
    const struct limits *limits;
    const struct held_shadows *held_shadows;
    struct task_pool *pool;
};

/* The sphere that `light_volume` is. */
enum { LIGHT_VOLUME_SEGMENTS = 12 };

static inline bool request_shows_sky(const struct plan_request *request)
{
    return request->sky && request->setting->environment.visible;
}

/* The job's lights, and then its models'. */
static inline size_t request_light_count(const struct plan_request *request)
{
    return request->setting->light_count + request->scene->light_count;
}

static inline const struct job_light *request_light(const struct plan_request *request, size_t i)
{
    size_t own = request->setting->light_count;
    return i < own ? &request->setting->lights[i] : &request->scene->lights[i - own];
}
