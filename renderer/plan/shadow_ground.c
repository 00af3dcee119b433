#include "renderer/plan/shadow_ground.h"

#include "renderer/plan/shadow_casters.h"
#include "renderer/plan/shadow_sky_light.h"

enum {
    LEAST_SIDE = 256,
    MOST_SIDE = 1024,
    FEW_TEXELS = 16,  /* for the whole reach */
    BLUR_TEXELS = 16, /* of room at each border */
};

/* On the unit disc, where directions are about 0.22 apart. A lamp spreads over a dozen of them. */
static const double light_spread = 0.36;

struct vec3 ground_direction(int index)
{
    double squared = (index + 0.5) / GROUND_DIRECTIONS, angle = index * M_PI * (3 - sqrt(5));
    return vec3(sqrt(squared) * cos(angle), sqrt(squared) * sin(angle), sqrt(1 - squared));
}

struct weighing {
    struct vec3 directions[GROUND_DIRECTIONS];
    double sums[GROUND_DIRECTIONS];
};

/* `towards` is in the still casters' frame, and `light` the irradiance on what faces it. */
static void add_light(struct weighing *weighing, struct vec3 towards, double light)
{
    if (!(towards.y > 0 && light > 0))
        return;
    double shares[GROUND_DIRECTIONS], sum = 0;
    for (int i = 0; i < GROUND_DIRECTIONS; i++) {
        double x = weighing->directions[i].x - towards.x, y = weighing->directions[i].y - towards.z;
        double near = greater(1 - (x * x + y * y) * (1 / (light_spread * light_spread)), 0);
        sum += shares[i] = near * near;
    }
    double scale = light * towards.y / sum;
    for (int i = 0; i < GROUND_DIRECTIONS; i++)
        weighing->sums[i] += scale * shares[i];
}

static void add_lamp(struct weighing *weighing, const struct job_light *light, struct vec3 middle,
                     const struct mat4 *from_world)
{
    double strength = light->intensity * luminance_of(VEC3_OF(light->color));
    struct vec3 towards = vec3_scale(VEC3_OF(light->direction), -1);
    if (light->type != LIGHT_DIRECTIONAL) {
        struct vec3 path = vec3_sub(VEC3_OF(light->position), middle);
        double distance = fmax(vec3_length(path), 1e-18);
        if (light->range > 0)
            strength *= fmax(1 - pow(distance / light->range, 4), 0);
        if (light->type == LIGHT_SPOT &&
            vec3_dot(path, towards) < distance * cos(radians(light->outer_angle)))
            return;
        strength /= distance * distance;
        towards = vec3_normalize(path);
    }
    add_light(weighing, mat4_direction(from_world, towards), strength);
}

static void weigh_directions(struct ground_plan *plan, const struct plan_request *request,
                             const struct mat4 *from_world, struct vec3 middle)
{
    struct weighing weighing = {0};
    for (int i = 0; i < GROUND_DIRECTIONS; i++)
        weighing.directions[i] = ground_direction(i);
    double ambient = M_PI * luminance_of(VEC3_OF(request->setting->ambient.sky));
    if (request->sky) {
        struct mat4 from_map = sky_map_to(request, from_world);
        double intensity = request->setting->environment.intensity;
        for (int row = 0; row < PATCH_ROWS / 2; row++) {
            double scale = intensity * sky_patch_solid_angle(row);
            for (int column = 0; column < PATCH_COLUMNS; column++)
                add_light(&weighing,
                          mat4_direction(&from_map, sky_patch_direction(row + 0.5, column + 0.5)),
                          scale * request->sky->patches.luminance[row][column]);
        }
    }
    for (size_t i = 0; i < request->setting->light_count; i++)
        if (!request->setting->lights[i].shadows)
            add_lamp(&weighing, &request->setting->lights[i], middle, from_world);
    for (size_t i = 0; i < request->scene->light_count; i++)
        add_lamp(&weighing, &request->scene->lights[i], middle, from_world);

    double sum = ambient;
    for (int i = 0; i < GROUND_DIRECTIONS; i++)
        sum += weighing.sums[i];
    plan->irradiance = sum;
    /* With no light from above, as for an unlit model, an even sky stands in. */
    for (int i = 0; i < GROUND_DIRECTIONS; i++)
        plan->weights[i] = (float)(sum > 0 ? (weighing.sums[i] + ambient / GROUND_DIRECTIONS) / sum
                                           : 1.0 / GROUND_DIRECTIONS);
}

/* Leaves the draws that rise above the ground near the view, and returns the box around them. */
static struct box keep_standing(struct still_casters *still, const struct ground *ground)
{
    struct box bounds = box_empty();
    size_t kept = 0;
    for (size_t i = 0; i < still->count; i++) {
        struct box box = still->draws[i].bounds;
        if (!still->near_view[i] || !(box.max.y > ground->height + 1e-3 * ground->reach))
            continue;
        bounds = box_union(bounds, box);
        still->draws[kept++] = still->draws[i];
    }
    still->count = kept;
    return bounds;
}

static int choose_side(const struct view *view, double reach, double half_width)
{
    int side = LEAST_SIDE;
    while (side < MOST_SIDE && side < fmax(view->width, view->height) &&
           reach * side / 2 < FEW_TEXELS * half_width)
        side *= 2;
    return side;
}

static bool is_glass(const struct draw *draw)
{
    return !draw_casts_shadow(draw);
}

struct ground_plan ground_plan(const struct plan_request *request, struct arena *arena)
{
    const struct ground *ground = &request->scene->ground;
    if (ground->strength == 0 || !request->needs.shading)
        return (struct ground_plan){0};
    /* What is high above the ground casts far below its box. */
    double top = ground_span(ground, scene_extent(request->scene, NULL).bounds).most;
    struct still_casters still = still_casters_of(request, 0, ground->reach + fmax(top, 0), arena);
    struct box bounds = keep_standing(&still, ground);
    if (box_is_empty(bounds))
        return (struct ground_plan){0};

    struct vec3 center = box_center(bounds);
    double half_width = fmax(box_size(bounds).x, box_size(bounds).z) / 2 + ground->reach;
    double tall = bounds.max.y - ground->height;
    struct ground_plan plan = {.side = choose_side(request->view, ground->reach, half_width)};
    half_width /= 1 - 2.0 * BLUR_TEXELS / plan.side;
    plan.tallness = tall / half_width;
    plan.reach = ground->reach / half_width;
    struct mat4 to_grid = {{{1 / half_width, 0, 0, -center.x / half_width},
                            {0, 0, 1 / half_width, -center.z / half_width},
                            {0, 1 / tall, 0, -ground->height / tall},
                            {0, 0, 0, 1}}};
    plan.to_grid = mat4_multiply(&to_grid, &still.from_world);
    struct mat4 to_world = mat4_inverse(&still.from_world);
    weigh_directions(&plan, request, &still.from_world,
                     mat4_point(&to_world, vec3(center.x, ground->height, center.z)));

    struct content_key key = casters_key(still.draws, still.count);
    key = content_key_derive(key, &to_grid, sizeof to_grid);
    plan.silhouettes = content_key_derive(key, &plan.side, sizeof plan.side);
    key = content_key_derive(plan.silhouettes, &plan.reach, sizeof plan.reach);
    plan.shade = content_key_derive(key, plan.weights, sizeof plan.weights);
    if (!shadows_hold(request->held_shadows, KEPT_GROUND_SHADE, plan.shade) &&
        !shadows_hold(request->held_shadows, KEPT_SILHOUETTES, plan.silhouettes)) {
        double texel = 2 * half_width / plan.side;
        still_casters_coarsen(&still, request->can, texel / 2);
        plan.opaque = casters_under(still.draws, still.count, draw_casts_shadow, &to_grid, arena);
        plan.glass = casters_under(still.draws, still.count, is_glass, &to_grid, arena);
    }
    return plan;
}
