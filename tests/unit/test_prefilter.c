#include "base/linalg.h"
#include "base/memory.h"
#include "renderer/assets/images/environment.h"

#include <stdlib.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { WIDTH = 512, HEIGHT = 256 };

static struct environment prefilter(const struct image *map)
{
    struct task_pool *pool = task_pool_create(1);
    struct environment environment;
    environment_prefilter(&environment, map, pool);
    task_pool_destroy(pool);
    return environment;
}

static struct vec3 pixel_direction(int x, int y)
{
    double polar = (y + 0.5) / HEIGHT * M_PI, turn = ((x + 0.5) / WIDTH - 0.5) * 2 * M_PI;
    return vec3(sin(polar) * cos(turn), cos(polar), sin(polar) * sin(turn));
}

/* As a shader reads it: the red component, filtered bilinearly. */
static double look_up(const struct image *level, struct vec3 d)
{
    const double axes[] = {d.x, d.y, d.z};
    int axis = 0, side = level->height;
    for (int i = 1; i < 3; i++)
        axis = fabs(axes[i]) > fabs(axes[axis]) ? i : axis;
    double column = (axes[(axis + 1) % 3] / fabs(axes[axis]) + 1) / 2 * (side - 1) +
                    side * (2 * axis + (axes[axis] < 0));
    double row = (axes[(axis + 2) % 3] / fabs(axes[axis]) + 1) / 2 * (side - 1);
    double value = 0;
    for (int j = (int)row; j <= (int)ceil(row); j++)
        for (int i = (int)column; i <= (int)ceil(column); i++)
            value += ((const float *)level->pixels)[(size_t)3 * (j * level->width + i)] *
                     (1 - fabs(column - i)) * (1 - fabs(row - j));
    return value;
}

static struct vec3 random_direction(void)
{
    return vec3_normalize(vec3(drand48() - 0.5, drand48() - 0.5, drand48() - 0.5));
}

static void a_constant_map_stays_constant(void **state)
{
    (void)state;
    float color[3] = {0.25F, 3, 0};
    struct environment environment = prefilter(&(struct image){1, 1, IMAGE_RGB_FLOAT, color});
    for (int i = 0; i < ENVIRONMENT_LEVELS; i++) {
        const struct image *level = &environment.levels[i];
        for (int j = 0; j < 3 * level->width * level->height; j++)
            assert_true(fabsf(((const float *)level->pixels)[j] - color[j % 3]) < 1e-4F);
    }
    environment_release(&environment);
}

static double sky(struct vec3 d)
{
    return 1 + 0.2 * d.x + 0.3 * d.y - 0.4 * d.z;
}

static double convolve_every_pixel(const float *map, const struct vec3 *directions,
                                   struct vec3 normal, double roughness)
{
    double alpha2 = pow(roughness, 4), sum = 0, weights = 0;
    for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; i++) {
        struct vec3 light = directions[i], half = vec3_normalize(vec3_add(light, normal));
        double cosine = vec3_dot(half, normal), spread = cosine * cosine * (alpha2 - 1) + 1;
        double weight =
            fmax(vec3_dot(light, normal), 0) / (spread * spread) * sqrt(1 - light.y * light.y);
        sum += weight * map[3 * i];
        weights += weight;
    }
    return sum / weights;
}

static void levels_match_brute_force_under_a_sun(void **state)
{
    (void)state;
    float *map = memory_zeroed((size_t)WIDTH * HEIGHT, 3 * sizeof(float));
    struct vec3 *directions = memory_zeroed((size_t)WIDTH * HEIGHT, sizeof *directions);
    for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; i++) {
        directions[i] = pixel_direction((int)(i % WIDTH), (int)(i / WIDTH));
        map[3 * i] = (float)sky(directions[i]);
    }
    size_t sun = 150 * WIDTH + 2; /* by the seams of both mappings */
    map[3 * sun] = 60000;
    struct environment environment =
        prefilter(&(struct image){WIDTH, HEIGHT, IMAGE_RGB_FLOAT, map});

    srand48(1);
    for (int round = 0; round < 200; round++) {
        struct vec3 direction = random_direction();
        assert_true(fabs(look_up(&environment.levels[0], direction) - sky(direction)) < 0.01);
    }
    for (int round = 0; round < 48; round++) {
        int level = 1 + round % 8;
        struct vec3 normal = round < 8 ? directions[sun] : random_direction();
        double expected = convolve_every_pixel(map, directions, normal, level / 8.0);
        /* The sharpest lobes are a few texels wide, so interpolation flattens their peaks. */
        double tolerance = round == 0 ? 0.45 : round == 1 ? 0.1 : level < 8 ? 0.05 : 0.01;
        assert_true(fabs(look_up(&environment.levels[level], normal) / expected - 1) < tolerance);
    }
    environment_release(&environment);
    free(directions);
    free(map);
}

static void the_studio_lights_every_side_and_most_from_the_upper_left(void **state)
{
    (void)state;
    struct image map = environment_studio();
    struct environment environment = prefilter(&map);
    const struct image *irradiance = &environment.levels[ENVIRONMENT_LEVELS - 1];
    srand48(2);
    for (int round = 0; round < 500; round++) {
        double radiance = look_up(irradiance, random_direction());
        assert_true(radiance > 0.2 && radiance < 1);
    }
    assert_true(look_up(irradiance, vec3(-0.2, 0.6, 0.8)) >
                1.3 * look_up(irradiance, vec3(1, 0, 0)));
    environment_release(&environment);
    image_release(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_constant_map_stays_constant),
        cmocka_unit_test(levels_match_brute_force_under_a_sun),
        cmocka_unit_test(the_studio_lights_every_side_and_most_from_the_upper_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
