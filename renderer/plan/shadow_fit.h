/* Where a light's shadow map looks, so that its texels go to what can cast and show a shadow. */
#pragma once

#include "renderer/plan/shadow_details.h"

/* As in shaders/lighting/shadow_maps.glsl. */
enum shadow_kind { SHADOW_NONE, SHADOW_PARALLEL, SHADOW_CONE, SHADOW_CUBE };

struct shadow_fit {
    enum shadow_kind kind;
    /* From the world. Parallel: to x and y from -1 to 1, and the map's depth. Cone: to x and y that
     * are that after dividing by z, the distance ahead. Cube: to the offset from the light. */
    struct mat4 matrix;
    struct shadow_details details;
    double near;  /* of a cone or cube, whose depth is near / z */
    double width; /* of the whole map: in metres, or for each metre ahead */

    /* The light's radius, for a parallel one at a distance of 1; 0 for a hard shadow. */
    double source_radius;
    /* How far from a point a caster can be. Parallel: `ceiling` times the point, at most. Else all
     * casters are `clearance` or more from the light. */
    double ceiling[4], clearance;
};

/* A cube's faces overlap a little, so that the filter never has to cross an edge. */
#define SHADOW_CUBE_SCALE 0.99

struct shadow_fit shadow_fit(const struct job_light *light, const struct plan_request *request,
                             const struct survey *survey, int most_details);

static inline int shadow_layer_count(const struct shadow_fit *fit)
{
    return fit->kind == SHADOW_CUBE ? 6 : (fit->kind != SHADOW_NONE) + fit->details.count;
}

/* From the world to the clip space of one of its layers. */
struct mat4 shadow_layer_clip(const struct shadow_fit *fit, int layer);
