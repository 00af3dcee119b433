/* Many objects, with no GL context: what a frame rebuilds, and how its draws are batched. */
#include "base/memory.h"
#include "base/sort.h"
#include "renderer/plan/meshes.h"
#include "tests/unit/open_job.h"

static struct {
    struct buffer objects;
    struct open_job open;
    struct arena arena;
    struct view_draws draws;
} now;

static int release(void **state)
{
    (void)state;
    arena_release(&now.arena);
    open_job_close(&now.open);
    buffer_release(&now.objects);
    memset(&now, 0, sizeof now);
    return 0;
}

/* Apostrophes stand for double quotes. */
static void add(const char *shape, struct vec3 at, const char *fields)
{
    buffer_printf(&now.objects, "%s{'shape':'%s','position':[%g,%g,%g],%s}",
                  now.objects.size ? "," : "", shape, at.x, at.y, at.z, fields);
}

static void open_job(const char *frames)
{
    char *json = memory_printf("{'scene':{'objects':[%.*s]},'frames':[%s],"
                               "'camera':{'position':[0,0,50],'look_at':[0,0,0]}}",
                               (int)now.objects.size, (const char *)now.objects.data, frames);
    open_job_from(&now.open, json);
}

static const struct shot *shot_of(size_t frame)
{
    const struct shot *shot = sequence_shot(&now.open.sequence, 0, frame, 0, &(struct error){0});
    assert_non_null(shot);
    return shot;
}

static const struct mesh_list *calls_for(enum mesh_purpose purpose)
{
    if (!now.open.sequence.job)
        open_job("{}");
    const struct shot *shot = shot_of(0);
    struct plan_request request = {.job = &now.open.job,
                                   .scene = &shot->scene,
                                   .view = &shot->view,
                                   .can = &(struct abilities){0}};
    struct survey survey = survey_view(&request, &now.arena);
    now.draws = draws_for_view(&request, &survey, &shot->view, &(struct culling){0}, &now.arena);
    return mesh_list_of(&now.draws.opaque, (struct mesh_use){.purpose = purpose}, &now.arena);
}

static void equal_meshes_of_any_colour_are_one_call(void **state)
{
    (void)state;
    for (int i = 0; i < 100; i++) {
        char *fields =
            memory_printf("'material':{'color':[%g,0,0],'roughness':%g}", i / 100.0, 1 - i / 100.0);
        add(i % 2 ? "box" : "cone", vec3(3 * (i % 10) - 15, 0.3 * (i - i % 10) - 15, 0), fields);
        free(fields);
    }
    const struct mesh_list *list = calls_for(MESHES_GBUFFER);
    assert_int_equal(list->count, 2);
    assert_true(list->calls[0].batch.count == 50 && list->calls[1].batch.count == 50);
}

static void what_an_instance_cannot_carry_takes_another_call(void **state)
{
    (void)state;
    static const char *const kinds[] = {"'scale':1", "'scale':-1", "'shadow_catcher':true",
                                        "'material':{'unlit':true}"};
    for (int i = 0; i < 8; i++)
        add("box", vec3(4 * i - 15, 0, 0), kinds[i % 4]);
    assert_int_equal(calls_for(MESHES_GBUFFER)->count, 4);
}

static void draws_that_overlap_keep_their_order_unless_only_depth_counts(void **state)
{
    (void)state;
    enum { COUNT = 500 };
    srand48(1);
    for (int i = 0; i < COUNT; i++)
        add(lrand48() % 2 ? "box" : "cone",
            vec3(30 * drand48() - 15, 30 * drand48() - 15, 5 * drand48()), "'scale':1");
    assert_int_equal(calls_for(MESHES_SHADOW)->count, 2);
    const struct mesh_list *list = calls_for(MESHES_GBUFFER);
    assert_in_range(list->count, 3, COUNT / 10);
    const struct placed_draw *drawn[COUNT];
    size_t count = 0;
    for (const struct mesh_call *call = list->calls; call < list->calls + list->count; call++)
        for (size_t i = 0; i < call->batch.count; i++)
            drawn[count++] = call->batch.items[i];
    assert_int_equal(count, COUNT);
    for (size_t i = 0; i < count; i++)
        for (size_t before = 0; before < i; before++)
            assert_true(drawn[before]->order <= drawn[i]->order ||
                        rect_is_empty(rect_intersection(drawn[before]->rect, drawn[i]->rect)));
}

static void a_frame_rebuilds_only_the_objects_that_differ(void **state)
{
    (void)state;
    add("box", vec3(0, 0, 0), "'name':'a'");
    add("box", vec3(1, 0, 0), "'name':'b'");
    add("box", vec3(2, 0, 0), "'name':'c'");
    open_job("{'objects':{'a':{'position':[7,0,0]}}},{'objects':{'b':{'visible':false}}}");
    const struct scene *scene = &shot_of(0)->scene;
    assert_ptr_equal(scene->draws[0].surface, scene->draws[2].surface);
    scene->draws[2].label = 99; /* building it again would undo this */
    shot_of(1);
    assert_true(scene->draw_count == 2 && scene->draws[0].matrix.m[0][3] == 0);
    shot_of(0);
    assert_true(scene->draw_count == 3 && scene->draws[0].matrix.m[0][3] == 7);
    assert_true(scene->draws[1].object == 1 && scene->draws[2].label == 99);
}

static void ever_new_materials_do_not_pile_up(void **state)
{
    (void)state;
    enum { FRAMES = 5000 };
    struct buffer frames = {0};
    for (int i = 0; i < FRAMES; i++)
        buffer_printf(&frames, "{'objects':{'a':{'material':{'roughness':%g}}}}%c",
                      (double)i / FRAMES, i + 1 < FRAMES ? ',' : '\0');
    add("box", vec3(0, 0, 0), "'name':'a'");
    open_job((const char *)frames.data);
    buffer_release(&frames);
    for (int i = 0; i < FRAMES; i++)
        assert_true(shot_of(i)->scene.arena.bytes < 2 * MIB);
}

static void sorting_is_stable_for_keys_of_any_size(void **state)
{
    (void)state;
    static struct sort_item items[3000];
    static const char places[COUNT_OF(items)];
    srand48(1);
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        const double keys[] = {drand48(), -1e30 * drand48(), 1 + 1e-14 * drand48(), 0.0, -0.0};
        items[i] = (struct sort_item){keys[lrand48() % COUNT_OF(keys)], &places[i]};
    }
    sort_items(items, COUNT_OF(items));
    for (const struct sort_item *item = items + 1; item < items + COUNT_OF(items); item++)
        assert_true(item[-1].key < item->key ||
                    (item[-1].key == item->key && item[-1].value < item->value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(equal_meshes_of_any_colour_are_one_call, release),
        cmocka_unit_test_teardown(what_an_instance_cannot_carry_takes_another_call, release),
        cmocka_unit_test_teardown(draws_that_overlap_keep_their_order_unless_only_depth_counts,
                                  release),
        cmocka_unit_test_teardown(a_frame_rebuilds_only_the_objects_that_differ, release),
        cmocka_unit_test_teardown(ever_new_materials_do_not_pile_up, release),
        cmocka_unit_test(sorting_is_stable_for_keys_of_any_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
