/* Where the light of a frame's environment comes from. */
#pragma once

#include "renderer/plan/request.h"

/* From the directions of the environment's map to those of the frame that `from_world` leads to. */
struct mat4 sky_map_to(const struct plan_request *request, const struct mat4 *from_world);

/* The suns that were taken out of the map, as lights with shadows. Returns how many. */
int sky_sun_lights(const struct plan_request *request, struct job_light lights[MOST_SUNS]);

enum { SKY_DIRECTIONS = 256 };

struct sky_direction {
    struct vec3 towards;
    double weight; /* its share of the light; their mean is 1 */
};

/* Directions that stand for the environment and the ambient light, denser where these are bright.
 * Each aligned run of 16, 32 or 64 is spread over the sphere too. `from_world` leads to a frame
 * with Y up. NULL if there is no such light. The result lives in `arena`. */
const struct sky_direction *sky_directions(const struct plan_request *request,
                                           const struct mat4 *from_world, struct arena *arena);
