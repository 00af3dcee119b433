#include "renderer/plan/shadow_sky_light.h"

#include "renderer/scene/up.h"

/* Of the directions. A surface that faces away from the lamps needs some too. */
static const double evenly_spread = 0.4;

struct mat4 sky_map_to(const struct plan_request *request, const struct mat4 *from_world)
{
    struct mat4 turn = mat4_rotation_y(radians(request->setting->environment.rotation));
    struct mat4 upright = up_turn(UP_AXIS_Y, request->scene->up);
    struct mat4 to_world = mat4_multiply(&upright, &turn);
    return mat4_multiply(from_world, &to_world);
}

int sky_sun_lights(const struct plan_request *request, struct job_light lights[MOST_SUNS])
{
    int count = request->sky ? request->sky->suns.count : 0;
    const struct mat4 world = mat4_identity(), to_world = sky_map_to(request, &world);
    for (int i = 0; i < count; i++) {
        const struct sun *sun = &request->sky->suns.items[i];
        struct vec3 towards = mat4_direction(&to_world, sun->towards), color = sun->irradiance;
        lights[i] = (struct job_light){.type = LIGHT_DIRECTIONAL,
                                       .color = {color.x, color.y, color.z, 1},
                                       .intensity = request->setting->environment.intensity,
                                       .direction = {-towards.x, -towards.y, -towards.z},
                                       .shadows = true,
                                       .angle = sun->diameter / radians(1)};
    }
    return count;
}

/* In the map's frame. */
struct fluxes {
    double of[PATCH_ROWS][PATCH_COLUMNS];
    double of_row[PATCH_ROWS], sum;
};

static void add_up(struct fluxes *fluxes)
{
    fluxes->sum = 0;
    for (int row = 0; row < PATCH_ROWS; row++) {
        fluxes->of_row[row] = 0;
        for (int column = 0; column < PATCH_COLUMNS; column++)
            fluxes->of_row[row] += fluxes->of[row][column];
        fluxes->sum += fluxes->of_row[row];
    }
}

static void measure_light(struct fluxes *light, const struct plan_request *request)
{
    const struct job_scene *setting = request->setting;
    for (int row = 0; row < PATCH_ROWS; row++) {
        double ambient = luminance_of(
            VEC3_OF(row < PATCH_ROWS / 2 ? setting->ambient.sky : setting->ambient.ground));
        double solid_angle = sky_patch_solid_angle(row);
        for (int column = 0; column < PATCH_COLUMNS; column++) {
            double own = request->sky ? request->sky->patches.luminance[row][column] : 0;
            light->of[row][column] = (ambient + own * setting->environment.intensity) * solid_angle;
        }
    }
    add_up(light);
}

/* With `all_round`, it is the same however the map is turned. */
static void choose_density(struct fluxes *density, const struct fluxes *light, bool all_round)
{
    for (int row = 0; row < PATCH_ROWS; row++) {
        double even = sky_patch_solid_angle(row) / (4 * M_PI);
        for (int column = 0; column < PATCH_COLUMNS; column++) {
            double flux = all_round ? light->of_row[row] / PATCH_COLUMNS : light->of[row][column];
            density->of[row][column] =
                evenly_spread * even + (1 - evenly_spread) * flux / light->sum;
        }
    }
    add_up(density);
}

/* Where the running sum of the bins reaches `amount`, as a bin and a fraction of it. */
static double invert_sum(const double *bins, int count, double amount)
{
    int bin = 0;
    while (bin < count - 1 && amount > bins[bin])
        amount -= bins[bin++];
    return bin + clamp(amount / bins[bin], 0, 0.999);
}

/* A lattice, in the order of reversed bits, warped to the density. With this step, its every
 * second, fourth and sixteenth points are even lattices too. */
static struct vec3 place_direction(const struct fluxes *density, unsigned index)
{
    enum { LATTICE_STEP = 75 };
    unsigned first = 0;
    for (unsigned bit = SKY_DIRECTIONS / 2; index; index >>= 1, bit >>= 1)
        first |= index & 1 ? bit : 0;
    unsigned second = first * LATTICE_STEP % SKY_DIRECTIONS;
    double row =
        invert_sum(density->of_row, PATCH_ROWS, density->sum * (first + 0.5) / SKY_DIRECTIONS);
    double column = invert_sum(density->of[(int)row], PATCH_COLUMNS,
                               density->of_row[(int)row] * (second + 0.5) / SKY_DIRECTIONS);
    return sky_patch_direction(row, column);
}

/* Mostly to the nearest few, and smoothly, so that nothing jumps as the map turns. */
static void share_out(struct sky_direction *directions, struct vec3 towards, double light)
{
    const double patch_radius = M_PI / PATCH_ROWS * 0.75;
    double shares[SKY_DIRECTIONS], sum = 0;
    for (int i = 0; i < SKY_DIRECTIONS; i++) {
        double apart =
            2 - 2 * vec3_dot(directions[i].towards, towards) + patch_radius * patch_radius;
        sum += shares[i] = 1 / (apart * apart * apart);
    }
    for (int i = 0; i < SKY_DIRECTIONS; i++)
        directions[i].weight += light / sum * shares[i];
}

const struct sky_direction *sky_directions(const struct plan_request *request,
                                           const struct mat4 *from_world, struct arena *arena)
{
    struct fluxes *light = ARENA_NEW(arena, struct fluxes, 2), *density = light + 1;
    measure_light(light, request);
    if (!(light->sum > 0))
        return NULL;
    /* In a spin the directions turn with the objects, so that their maps last. */
    bool spins = request->scene->unspun;
    choose_density(density, light, spins);
    struct mat4 from_map = sky_map_to(request, from_world);
    struct sky_direction *directions = ARENA_NEW(arena, struct sky_direction, SKY_DIRECTIONS);
    for (unsigned i = 0; i < SKY_DIRECTIONS; i++) {
        struct vec3 towards = place_direction(density, i);
        directions[i].towards = spins ? towards : mat4_direction(&from_map, towards);
    }
    for (int row = 0; row < PATCH_ROWS; row++)
        for (int column = 0; column < PATCH_COLUMNS; column++)
            share_out(directions,
                      mat4_direction(&from_map, sky_patch_direction(row + 0.5, column + 0.5)),
                      light->of[row][column] * SKY_DIRECTIONS / light->sum);
    return directions;
}
