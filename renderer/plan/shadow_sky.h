/* The shadows of `environment.shadows`, but for its suns: a small depth map from each of many
 * directions, all tiles of one atlas. They do not depend on the camera, so the device keeps them.
 */
#pragma once

#include "renderer/plan/shadow_sky_light.h"
#include "renderer/plan/shadows.h"

/* As in shaders/lighting/sky_maps.glsl. */
enum { SKY_TILES_ACROSS = 16, MOST_SKY_REGIONS = 2 };

/* A box that each direction's tile is fitted to. */
struct sky_region {
    struct vec3 center, half;
};

struct sky_shadow_plan {
    int side; /* of a tile; 0 if the frame has none */
    /* From the world to the maps' space, where the first region lies within the unit sphere. */
    struct mat4 to_maps;
    double depth; /* that the maps span in it, from just behind that sphere */
    /* All that can shade something else; then the small things in it, if they need finer texels. */
    struct sky_region regions[MOST_SKY_REGIONS];
    int region_count;
    const struct sky_direction *directions;
    int period; /* so many pixels squared share the directions out, and a blur pools them */

    struct content_key content;
    const struct mesh_list *casters; /* under `to_maps`; NULL if the device holds the content */
};

/* The result lives in `arena`. */
struct sky_shadow_plan sky_shadow_plan(const struct plan_request *request, struct arena *arena);

/* From the maps' space to the clip space of one tile. */
struct mat4 sky_tile_clip(const struct sky_shadow_plan *plan, int region, int direction);
