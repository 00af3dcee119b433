/* The fast box of a turned mesh is the plain one, to the bit. */
#include "renderer/assets/meshes/points.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

/* More than the table of points_thinned holds, each three times. */
enum { DISTINCT = 10000, COUNT = 3 * DISTINCT };

static void thinning_drops_repeats_and_keeps_the_box(void **state)
{
    (void)state;
    static float positions[COUNT][3];
    for (int i = 0; i < COUNT; i++) {
        int point = i / 6 * 2 + i % 2;
        vec3_store(vec3(sin(point), cos(point * 0.37), sin(point * 0.11)), positions[i]);
    }
    struct point_list thinned = points_thinned((struct point_list){positions[0], COUNT});
    assert_in_range(thinned.count, DISTINCT, DISTINCT + DISTINCT / 100);
    for (int turn = 1; turn < 20; turn++) {
        const double rotation[4] = {0.6 * sin(turn), 0, 0.8 * sin(turn), cos(turn)};
        struct mat4 matrix = mat4_from_trs(vec3(turn, -2, 0.1), rotation, vec3(1, -2, 3));
        struct box plain = box_empty(), fast = points_bounds_under(thinned, &matrix);
        for (int i = 0; i < COUNT; i++)
            plain = box_include(plain, mat4_point(&matrix, VEC3_OF(positions[i])));
        assert_true(vec3_length(vec3_sub(fast.min, plain.min)) == 0);
        assert_true(vec3_length(vec3_sub(fast.max, plain.max)) == 0);
    }
    free((void *)thinned.positions);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(thinning_drops_repeats_and_keeps_the_box)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
