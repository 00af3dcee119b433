#include "renderer/assets/images/suns.h"

#include "base/memory.h"

#include <stdlib.h>

/* What is brighter than this many times the map's mean is a source's. */
static const double sky_ceiling = 4;
/* A sun has this share of the map's light, and so much of the sources' near it. */
static const double least_share = 0.1, least_compactness = 0.8;
/* In degrees from its middle. */
static const double sun_within = 8, near_within = 20;

struct taken_pixel {
    float *place;
    struct vec3 color;
};

struct source {
    struct vec3 flux;
    struct vec3 centre; /* the sum of directions, weighted by luminous flux */
};

struct search {
    const struct image *map;
    double ceiling;
    struct taken_pixels *taken; /* unless NULL, what is found is taken out */
};

static void take(const struct search *search, float *pixel, struct vec3 left)
{
    struct taken_pixels *taken = search->taken;
    taken->items =
        memory_reserve(taken->items, &taken->capacity, taken->count + 1, sizeof *taken->items);
    taken->items[taken->count++] = (struct taken_pixel){pixel, VEC3_OF(pixel)};
    vec3_store(left, pixel);
}

/* The light above the ceiling, within so many degrees of `axis`. */
static struct source gather(const struct search *search, struct vec3 axis, double degrees)
{
    const struct image *map = search->map;
    double middle = acos(clamp(axis.y, -1, 1)) / M_PI, least_cosine = cos(radians(degrees));
    int top = (int)clamp((middle - degrees / 180) * map->height, 0, map->height);
    int bottom = (int)clamp((middle + degrees / 180) * map->height + 1, 0, map->height);
    struct source source = {0};
    for (int y = top; y < bottom; y++) {
        double solid_angle = 2 * M_PI / map->width *
                             (cos(M_PI * y / map->height) - cos(M_PI * (y + 1) / map->height));
        float *pixel = (float *)map->pixels + (size_t)3 * y * map->width;
        for (int x = 0; x < map->width; x++, pixel += 3) {
            struct vec3 color = sky_color_of(pixel);
            double luminance = luminance_of(color);
            if (luminance <= search->ceiling)
                continue;
            struct vec3 direction = sky_patch_direction((y + 0.5) * PATCH_ROWS / map->height,
                                                        (x + 0.5) * PATCH_COLUMNS / map->width);
            if (vec3_dot(direction, axis) < least_cosine)
                continue;
            struct vec3 left = vec3_scale(color, search->ceiling / luminance);
            struct vec3 flux = vec3_scale(vec3_sub(color, left), solid_angle);
            source.flux = vec3_add(source.flux, flux);
            source.centre = vec3_add(source.centre, vec3_scale(direction, luminance_of(flux)));
            if (search->taken)
                take(search, pixel, left);
        }
    }
    return source;
}

/* Returns the map's luminous flux too. */
static struct vec3 brightest_patch(const struct image *map, double *flux)
{
    struct sky_patches patches;
    sky_patches_measure(&patches, map);
    struct vec3 direction = vec3(0, 1, 0);
    double most = *flux = 0;
    for (int row = 0; row < PATCH_ROWS; row++)
        for (int column = 0; column < PATCH_COLUMNS; column++) {
            double own = patches.luminance[row][column] * sky_patch_solid_angle(row);
            *flux += own;
            if (own > most)
                direction = sky_patch_direction(row + 0.5, column + 0.5);
            most = fmax(most, own);
        }
    return direction;
}

struct suns suns_take(const struct image *map, struct taken_pixels *taken)
{
    struct suns suns = {0};
    double whole_flux = 0;
    while (suns.count < MOST_SUNS) {
        double flux;
        struct vec3 axis = brightest_patch(map, &flux);
        whole_flux = fmax(whole_flux, flux);
        struct search search = {map, sky_ceiling * whole_flux / (4 * M_PI), NULL};
        axis = vec3_normalize(gather(&search, axis, 1.5 * sun_within).centre);
        double own = luminance_of(gather(&search, axis, sun_within).flux);
        if (!(own > least_share * whole_flux) ||
            own < least_compactness * luminance_of(gather(&search, axis, near_within).flux))
            break;
        search.taken = taken;
        struct source source = gather(&search, axis, sun_within);
        /* The mean direction of a disc of radius r has the length 1 - r^2 / 4. */
        double diameter = 4 * sqrt(fmax(1 - vec3_length(source.centre) / own, 0));
        suns.items[suns.count++] = (struct sun){vec3_normalize(source.centre), source.flux,
                                                hypot(diameter, M_PI / map->height)};
    }
    return suns;
}

void suns_put_back(struct taken_pixels *taken)
{
    for (size_t i = taken->count; i > 0; i--)
        vec3_store(taken->items[i - 1].color, taken->items[i - 1].place);
    free(taken->items);
    *taken = (struct taken_pixels){0};
}
