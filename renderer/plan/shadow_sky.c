#include "renderer/plan/shadow_sky.h"

#include "renderer/plan/shadow_casters.h"

enum { TILE_SIDE = 256, SMALL_IMAGE = 400 * 400 };

/* In its own sizes. Further away, a ball hides less than a hundredth of the sky. */
static const double casting_reach = 2;
/* As in the shader. Of the unit sphere; and of a region, so that no tile is flat. */
static const double behind = 1.05, padding = 0.02;

static double size_of(struct box box)
{
    return box_is_empty(box) ? 0 : vec3_length(box_size(box));
}

/* Around the draws near the view that are smaller than `size`, but for one. */
static struct box bounds_of_smaller(const struct still_casters *still, double size,
                                    const struct draw *left_out)
{
    struct box bounds = box_empty();
    for (size_t i = 0; i < still->count; i++)
        if (still->near_view[i] && &still->draws[i] != left_out &&
            size_of(still->draws[i].bounds) < size)
            bounds = box_union(bounds, still->draws[i].bounds);
    return bounds;
}

/* A floor cannot shade itself, and casts on the rest whether or not the tiles hold all of it. */
static struct box subject_of(const struct still_casters *still)
{
    const struct draw *floor = NULL;
    for (size_t i = 0; i < still->count; i++)
        if (still->near_view[i] && still->draws[i].convex &&
            (!floor || size_of(still->draws[i].bounds) > size_of(floor->bounds)))
            floor = &still->draws[i];
    struct box rest = bounds_of_smaller(still, INFINITY, floor);
    if (floor && (box_is_empty(rest) || size_of(floor->bounds) < 3 * size_of(rest)))
        return box_union(rest, floor->bounds);
    return rest;
}

static void add_region(struct sky_shadow_plan *plan, struct box box, const struct mat4 *to_maps)
{
    box = box_transform(box, to_maps);
    double room = padding * size_of(box) / 2;
    plan->regions[plan->region_count++] = (struct sky_region){
        box_center(box), vec3_add(vec3_scale(box_size(box), 0.5), vec3(room, room, room))};
}

struct sky_shadow_plan sky_shadow_plan(const struct plan_request *request, struct arena *arena)
{
    if (!request->setting->environment.shadows || !request->needs.shading)
        return (struct sky_shadow_plan){0};
    struct still_casters still = still_casters_of(request, casting_reach, 0, arena);
    struct box subject = subject_of(&still);
    double radius = size_of(subject) / 2;
    /* In a small image, the wider blur would show. */
    bool is_small = (double)request->view->width * request->view->height <= SMALL_IMAGE;
    struct sky_shadow_plan plan = {.side = TILE_SIDE, .period = is_small ? 2 : 4};
    plan.directions = radius > 1e-18 ? sky_directions(request, &still.from_world, arena) : NULL;
    if (!plan.directions)
        return (struct sky_shadow_plan){0};

    struct vec3 center = box_center(subject);
    struct mat4 to_maps = {{{1 / radius, 0, 0, -center.x / radius},
                            {0, 1 / radius, 0, -center.y / radius},
                            {0, 0, 1 / radius, -center.z / radius},
                            {0, 0, 0, 1}}};
    plan.to_maps = mat4_multiply(&to_maps, &still.from_world);
    add_region(&plan, subject, &to_maps);
    struct box small = bounds_of_smaller(&still, size_of(subject) / 3, NULL);
    if (size_of(small) > 1e-4 * radius && size_of(small) < size_of(subject) / 2.5)
        add_region(&plan, small, &to_maps);
    while (plan.side * SKY_TILES_ACROSS * plan.region_count > request->can->max_side)
        plan.side /= 2;
    struct box all = subject;
    for (size_t i = 0; i < still.count; i++)
        all = box_union(all, still.draws[i].bounds);
    plan.depth = behind + size_of(all) / radius;

    struct content_key key = casters_key(still.draws, still.count);
    key = content_key_derive(key, &to_maps, sizeof to_maps);
    key = content_key_derive(key, plan.regions, sizeof plan.regions);
    struct vec3 directions[SKY_DIRECTIONS];
    for (int i = 0; i < SKY_DIRECTIONS; i++)
        directions[i] = plan.directions[i].towards;
    plan.content = content_key_derive(key, directions, sizeof directions);
    if (!shadows_hold(request->held_shadows, KEPT_SKY_MAPS, plan.content)) {
        double texel =
            2 * radius * vec3_length(plan.regions[plan.region_count - 1].half) / plan.side;
        /* Well within what the shader lifts a point off its surface. */
        still_casters_coarsen(&still, request->can, texel / 5);
        plan.casters = casters_under(still.draws, still.count, draw_casts_shadow, &to_maps, arena);
    }
    return plan;
}

struct mat4 sky_tile_clip(const struct sky_shadow_plan *plan, int region, int direction)
{
    const struct sky_region *box = &plan->regions[region];
    struct vec3 d = plan->directions[direction].towards;
    /* No direction is upright. */
    struct vec3 across = vec3_normalize(vec3(d.z, 0, -d.x));
    const struct vec3 axes[] = {across, vec3_cross(d, across)};
    struct mat4 clip = {
        {[2] = {d.x / plan->depth, d.y / plan->depth, d.z / plan->depth, behind / plan->depth},
         [3] = {0, 0, 0, 1}}};
    for (int row = 0; row < 2; row++) {
        struct vec3 a = axes[row];
        a = vec3_scale(a, 1 / vec3_dot(vec3(fabs(a.x), fabs(a.y), fabs(a.z)), box->half));
        clip.m[row][0] = a.x;
        clip.m[row][1] = a.y;
        clip.m[row][2] = a.z;
        clip.m[row][3] = -vec3_dot(a, box->center);
    }
    return clip;
}
