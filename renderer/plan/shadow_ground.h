/* The soft shadow on `scene.ground`, on a square grid that lies in it.
 *
 * The casters are flattened onto the grid from many directions. These silhouettes depend neither on
 * the light nor on the camera, so the device keeps them through a spin. Their sum, weighted by the
 * light from each direction and blurred by how far it fell, is the shade, which it keeps too. */
#pragma once

#include "renderer/plan/shadows.h"

/* As in shaders/lighting/ground_silhouettes.glsl. A tile's four channels are four directions. */
enum { GROUND_DIRECTIONS = 64, GROUND_TILES_ACROSS = 4 };

struct ground_plan {
    int side; /* of the grid, in texels; 0 if the frame has no such shadow */
    /* From the world: x and y from -1 to 1 across the grid, and z from 0 on it to 1 at the top. */
    struct mat4 to_grid;
    double tallness; /* that top's height, in the grid's half widths */
    double reach;    /* in the same */

    /* Of the irradiance from all but the lights that have shadow maps. They add up to 1. */
    float weights[GROUND_DIRECTIONS];
    double irradiance;

    struct content_key silhouettes, shade;
    const struct mesh_list *opaque, *glass; /* under `to_grid`; NULL if the device needs neither */
};

/* The result lives in `arena`. */
struct ground_plan ground_plan(const struct plan_request *request, struct arena *arena);

/* Of length 1, towards the sky, in the grid's axes. Each stands for as much of an even sky's light.
 */
struct vec3 ground_direction(int index);
