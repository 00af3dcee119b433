/* Where a light's shadow map looks, so that its texels go to what can cast and show a shadow. */
#pragma once

#include "renderer/scene/extent.h"

/* As in shaders/lighting/shadow.glsl. */
enum shadow_kind { SHADOW_NONE, SHADOW_PARALLEL, SHADOW_CONE, SHADOW_CUBE };

struct shadow_fit {
    enum shadow_kind kind;
    /* From the world. Parallel: to x and y from -1 to 1, and the map's depth. Cone: to x and y that
     * are that after dividing by z, the distance ahead. Cube: to the offset from the light. */
    struct mat4 matrix;
    /* A parallel map may have a second layer around things that are too small for the first.
     * Its x and y are the first's times `zoom` plus `shift`; `zoom` is 0 without one. */
    struct {
        double zoom, shift[2];
    } detail;
    double near;  /* of a cone or cube, whose depth is near / z */
    double width; /* of the whole map: in metres, or for each metre ahead */
};

/* A cube's faces overlap a little, so that the filter never has to cross an edge. */
#define SHADOW_CUBE_SCALE 0.99

/* `in_view` has a flag for each draw. */
struct shadow_fit shadow_fit(const struct job_light *light, const struct scene *scene,
                             const struct view *view, const bool *in_view);

static inline int shadow_layer_count(const struct shadow_fit *fit)
{
    return fit->kind == SHADOW_CUBE ? 6 : (fit->kind != SHADOW_NONE) + (fit->detail.zoom > 0);
}

/* From the world to the clip space of one of its layers. */
struct mat4 shadow_layer_clip(const struct shadow_fit *fit, int layer);
