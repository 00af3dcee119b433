/* That triangles really are dropped. tests/rendering/test_culling.py checks that none is missed. */
#include "base/tasks.h"
#include "renderer/plan/cull.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const struct culling centres = {CULL_BY_DEPTHS, {1, {0.5F}, {0.5F}}};

static struct {
    struct arena arena;
    struct mesh mesh;
    struct geometry ball;
    struct task_pool *pool;
    int triangle_count;
} fixture;

static int set_up(void **state)
{
    (void)state;
    fixture.mesh = mesh_from_shape(SHAPE_SPHERE, 64, &fixture.arena);
    fixture.ball = geometry_of(&fixture.mesh);
    fixture.pool = task_pool_create(2);
    fixture.triangle_count = (int)fixture.mesh.index_count / 3;
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    task_pool_destroy(fixture.pool);
    geometry_release(&fixture.ball);
    arena_release(&fixture.arena);
    return 0;
}

struct ball {
    struct vec3 at; /* in view space */
    struct surface surface;
    int kept;
};

/* The balls are a metre across, and so is the view at a distance of one. */
static void cull(struct ball *balls, size_t count, int side, const struct culling *culling)
{
    double middle = side / 2.0 - 0.5;
    struct view view = {.width = side,
                        .height = side,
                        .fx = side,
                        .fy = side,
                        .cx = middle,
                        .cy = middle,
                        .near = 0.1,
                        .far = 100};
    struct abilities can = {.clip_control = true};
    struct draw draws[2];
    struct cull_item items[2];
    for (size_t i = 0; i < count; i++) {
        draws[i] = (struct draw){.geometry = &fixture.ball,
                                 .shown = &fixture.ball,
                                 .surface = &balls[i].surface,
                                 .matrix = mat4_translation(balls[i].at)};
        items[i] = (struct cull_item){&draws[i], &draws[i].matrix, NULL, {0, 0, side, side}};
    }
    cull_triangles(items, count, &(struct plan_request){.can = &can, .pool = fixture.pool}, &view,
                   culling, &fixture.arena);
    for (size_t i = 0; i < count; i++) {
        balls[i].kept = 0;
        for (size_t k = 0; k < mesh_cluster_count(&fixture.mesh); k++)
            balls[i].kept += __builtin_popcountll(items[i].kept[k]);
    }
}

static int kept_of(struct ball ball, int side, const struct culling *culling)
{
    cull(&ball, 1, side, culling);
    return ball.kept;
}

static void about_one_triangle_stays_for_each_sample(void **state)
{
    (void)state;
    /* It covers 32 pixels. */
    struct ball ball = {.at = {0.01, 0.02, -5}};
    assert_in_range(kept_of(ball, 32, &centres), 28, 45);
    assert_in_range(
        kept_of(ball, 32, &(struct culling){CULL_BY_DEPTHS, {2, {0.25F, 0.75F}, {0.25F, 0.75F}}}),
        56, 90);
}

static void faces_that_are_turned_away_are_dropped(void **state)
{
    (void)state;
    /* A cut-out hides nothing, so only their sides tell them apart. */
    struct ball ball = {.at = {0, 0, -2}, .surface.material.alpha_mode = ALPHA_MASK};
    assert_in_range(kept_of(ball, 512, &centres), fixture.triangle_count / 4,
                    fixture.triangle_count / 2);
    struct culling by_boxes = {CULL_BY_BOXES, centres.samples};
    assert_in_range(kept_of(ball, 512, &by_boxes), fixture.triangle_count / 4,
                    fixture.triangle_count / 2);
    ball.surface.material.double_sided = true;
    assert_true(kept_of(ball, 512, &centres) > fixture.triangle_count * 3 / 4);
}

static void nothing_stays_of_what_is_out_of_view(void **state)
{
    (void)state;
    assert_int_equal(kept_of((struct ball){.at = {0, 0, 2}}, 64, &centres), 0);
    assert_int_equal(kept_of((struct ball){.at = {2, 0, -2}}, 64, &centres), 0);
    assert_int_equal(kept_of((struct ball){.at = {0, -2, 0}}, 64, &centres), 0);
}

static void only_an_opaque_ball_hides_another_in_either_order(void **state)
{
    (void)state;
    struct ball far = {.at = {0.01, 0.02, -4}};
    int alone = kept_of(far, 128, &centres);
    for (int first = 0; first < 2; first++) {
        struct ball balls[2] = {far, far};
        balls[first].at.z = -2;
        cull(balls, 2, 128, &centres);
        assert_true(balls[!first].kept < alone / 20);
        balls[first].surface.material.alpha_mode = ALPHA_MASK;
        cull(balls, 2, 128, &centres);
        assert_int_equal(balls[!first].kept, alone);
    }
}

static void both_sides_of_a_tie_stay(void **state)
{
    (void)state;
    struct ball ball = {.at = {0, 0, -2}}, balls[2] = {ball, ball};
    cull(balls, 2, 128, &centres);
    assert_int_equal(balls[0].kept, kept_of(ball, 128, &centres));
    assert_int_equal(balls[1].kept, balls[0].kept);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(about_one_triangle_stays_for_each_sample),
        cmocka_unit_test(faces_that_are_turned_away_are_dropped),
        cmocka_unit_test(nothing_stays_of_what_is_out_of_view),
        cmocka_unit_test(only_an_opaque_ball_hides_another_in_either_order),
        cmocka_unit_test(both_sides_of_a_tie_stay),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
