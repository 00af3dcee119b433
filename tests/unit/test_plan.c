/* Plans, from real jobs and scenes but with no GL context. */
#include "base/memory.h"
#include "renderer/plan/describe.h"
#include "renderer/plan/planner.h"
#include "tests/unit/open_job.h"

static const struct abilities cpu = {.software = true,
                                     .tuned_for_cpu = true,
                                     .clip_control = true,
                                     .float_blend = true,
                                     .float_filter = true,
                                     .depth_reading = true,
                                     .multisampling = true,
                                     .max_side = 16384,
                                     .max_targets = 8};

static struct {
    struct open_job open;
    struct plan plan;
    char *passes;
} now;

static struct held_shadows held;

static int release(void **state)
{
    (void)state;
    plan_release(&now.plan);
    open_job_close(&now.open);
    free(now.passes);
    memset(&now, 0, sizeof now);
    return 0;
}

static char *list_passes(const struct plan *plan)
{
    cJSON *described = plan_describe(plan), *step;
    struct buffer list = {0};
    cJSON_ArrayForEach (step, cJSON_GetObjectItem(described, "steps"))
        buffer_printf(&list, "%s%s", list.size ? " " : "",
                      cJSON_GetObjectItem(step, "pass")->valuestring);
    char *text = memory_printf("%.*s", (int)list.size, (const char *)list.data);
    buffer_release(&list);
    cJSON_Delete(described);
    return text;
}

/* Apostrophes stand for double quotes. The scene has a ball and what `objects` adds. */
static const struct plan *plan_for(struct abilities device, const char *objects, const char *lights,
                                   const char *rest)
{
    static struct abilities can;
    release(NULL);
    can = device;
    char *json = memory_printf("{'scene':{'objects':[{'shape':'sphere'}%s],'lights':[%s]},"
                               "'camera':{'position':[0,0,4],'look_at':[0,0,0]},%s}",
                               objects, lights, rest);
    open_job_from(&now.open, json);
    struct error err = {0};
    const struct shot *shot = sequence_shot(&now.open.sequence, 0, 0, 0, &err);
    struct plan_request request = {.job = &now.open.job,
                                   .needs = needs_of(&now.open.job),
                                   .setting = &shot->setting,
                                   .scene = &shot->scene,
                                   .view = &shot->view,
                                   .next_scene = &shot->scene,
                                   .next_view = &shot->view,
                                   .can = &can,
                                   .limits = &default_limits,
                                   .held_shadows = &held};
    assert_true(plan_frame(&now.plan, &request, &now.open.warnings, &err));
    now.passes = list_passes(&now.plan);
    return &now.plan;
}

static int count_passes(enum pass pass)
{
    int count = 0;
    for (const struct step *step = now.plan.steps; step; step = step->next)
        count += step->pass == pass;
    return count;
}

#define ONE_SAMPLE "'settings':{'samples':1}"
#define LAMP "{'type':'point','position':[0,1,1],'range':3}"
#define SUN "{'type':'directional','direction':[0,-1,0],'shadows':true}"
#define VELVET ",{'shape':'box','material':{'sheen_color':[1,0,0],'clearcoat':1,'ior':2}}"
#define LENS ",{'shape':'sphere','material':{'transmission':1,'thickness':1}}"
#define VEIL ",{'shape':'box','material':{'color':'#ffffff80','alpha_mode':'blend'}}"
#define MIRROR(z) ",{'shape':'sphere','position':[0,0," #z "],'material':{'roughness':0}}"

static void a_plain_picture_takes_one_pass_of_lighting(void **state)
{
    (void)state;
    const struct plan *plan = plan_for(cpu, "", "", ONE_SAMPLE);
    assert_string_equal(now.passes, "light_table geometry mask lighting read");
    for (const struct plan_target *target = plan->targets; target; target = target->next)
        assert_true(target->format == TARGET_RGBA8 || target->format == TARGET_DEPTH);
}

static void depth_alone_is_never_lit(void **state)
{
    (void)state;
    plan_for(cpu, "", SUN, "'outputs':['depth']");
    assert_string_equal(now.passes, "light_table geometry read_depth");
    assert_null(now.plan.steps->next->writes[ROLE_PAINT]);
}

static void blended_surfaces_add_their_pass_and_a_resolve(void **state)
{
    (void)state;
    plan_for(cpu, VEIL, "", ONE_SAMPLE);
    assert_string_equal(now.passes, "light_table geometry blended mask lighting resolve read");
}

static void only_a_mirror_in_view_widens_the_layout(void **state)
{
    (void)state;
    assert_int_equal(plan_for(cpu, MIRROR(9), "", ONE_SAMPLE)->layout, LAYOUT_OCTAHEDRAL64);
    const struct plan *plan = plan_for(cpu, MIRROR(1), "", ONE_SAMPLE);
    assert_int_equal(plan->layout, LAYOUT_PRECISE96);
    assert_string_equal(plan->choices[0].why, "scene.objects[1] is smooth enough to mirror");
}

static void four_samples_share_a_gbuffer_where_the_device_can(void **state)
{
    (void)state;
    plan_for(cpu, "", "", "'width':64");
    assert_int_equal(count_passes(PASS_LIGHTING), 1);
    struct abilities lesser = cpu;
    lesser.multisampling = false;
    plan_for(lesser, "", "", "'width':64");
    assert_int_equal(count_passes(PASS_LIGHTING), 4);
}

static void a_gpu_finds_its_lights_without_the_cpu(void **state)
{
    (void)state;
    struct abilities gpu = cpu;
    gpu.tuned_for_cpu = gpu.software = false;
    assert_int_equal(plan_for(cpu, "", LAMP, ONE_SAMPLE)->views->lights.method, LOCAL_TILES);
    plan_for(gpu, "", LAMP, ONE_SAMPLE);
    assert_string_equal(now.passes, "light_table geometry computed_lighting read");
    plan_for(gpu, "", LAMP, "'width':64");
    assert_string_equal(now.passes, "light_table geometry computed_lighting read");
}

static void a_shadow_map_that_the_device_holds_is_not_drawn(void **state)
{
    (void)state;
    const struct plan *first = plan_for(cpu, "", SUN, ONE_SAMPLE);
    assert_int_equal(count_passes(PASS_SHADOW_MAP), 1);
    struct held_shadows drawn = {first->shadows.side, 1,
                                 .contents = {first->shadows.layers[0].content}};
    struct plan_request request = first->given;
    request.held_shadows = &drawn;
    plan_release(&now.plan);
    assert_true(plan_frame(&now.plan, &request, &now.open.warnings, &(struct error){0}));
    assert_int_equal(count_passes(PASS_SHADOW_MAP), 0);
}

static void bands_cover_each_row_once(void **state)
{
    (void)state;
    const struct plan *plan = plan_for(cpu, "", "", "'width':5000,'height':5000," ONE_SAMPLE);
    int top = 0;
    for (size_t i = 0; i < plan->view_count; top += plan->views[i++].view.height)
        assert_int_equal(plan->views[i].top, top);
    assert_true(top == 5000 && plan->view_count > 1);
}

/* The most that its targets take at once. */
static double peak_bytes(const struct plan *plan)
{
    double *bytes = memory_zeroed(plan->target_count, sizeof *bytes), peak = 0;
    size_t number = 0;
    for (const struct step *step = plan->steps; step; step = step->next, number++) {
        for (enum role role = 0; role < ROLE_COUNT; role++)
            if (step->writes[role])
                bytes[step->writes[role]->number] = plan_target_bytes(step->writes[role]);
        double sum = 0;
        for (const struct plan_target *target = plan->targets; target; target = target->next)
            sum += target->last_step >= number ? bytes[target->number] : 0;
        peak = fmax(peak, sum);
    }
    free(bytes);
    return peak;
}

static void the_largest_frame_with_every_effect_has_small_targets(void **state)
{
    (void)state;
    const struct plan *plan =
        plan_for(cpu, MIRROR(1) VEIL, LAMP,
                 "'width':8192,'height':8192,'settings':{'ssao':true,'lighting':'volumes'},"
                 "'post':['dof','blur','motion_blur','bloom','fxaa']");
    assert_true(peak_bytes(plan) <= 2.25 * 1024 * MIB);
}

static void check_step(const struct plan *plan, const struct step *step, size_t number,
                       bool *written)
{
    int attached = 0;
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        const struct plan_target *read = step->reads[role];
        if (read)
            assert_true(read->last_step >= number &&
                        (written[read->number] || read->format == TARGET_SHADOW_MAPS));
        for (enum role other = 0; read && other < ROLE_COUNT; other++)
            assert_ptr_not_equal(read, step->writes[other]);
        attached += role <= ROLE_RESULT && step->writes[role];
    }
    assert_true(attached <= plan->given.can->max_targets && step->why[0]);
    assert_true(!step->adds || plan->given.can->float_blend);
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (step->writes[role])
            written[step->writes[role]->number] = true;
}

static int count_rows_read(size_t output)
{
    int rows = 0;
    for (const struct step *step = now.plan.steps; step; step = step->next)
        if ((step->pass == PASS_READ || step->pass == PASS_READ_DEPTH) && step->index == output)
            rows += step->view->view.height;
    return rows;
}

static void any_plan_reads_only_what_it_has_written_and_gives_each_output(void **state)
{
    (void)state;
    static const char *const objects[] = {"", VEIL, MIRROR(1) VEIL, VELVET LENS VEIL};
    static const char *const lights[] = {"", LAMP, SUN, LAMP "," SUN};
    static const char *const effects[] = {"", "'bloom'", "'dof','fxaa'"};
    static const char *const methods[] = {"auto", "tiled", "volumes"};
    srand48(1);
    for (int round = 0; round < 400; round++) {
        long bits = lrand48();
        struct abilities device = {.tuned_for_cpu = bits & 1,
                                   .clip_control = bits & 2,
                                   .float_blend = bits & 4,
                                   .multisampling = bits & 8,
                                   .depth_reading = bits & 16,
                                   .max_side = 4096,
                                   .max_samplers = 16,
                                   .band_rows = bits & 128 ? 300 : 0,
                                   .max_targets = bits & 32 ? 4 : 8};
        struct buffer rest = {0};
        buffer_printf(&rest,
                      "'post':[%s],'settings':{'samples':%d,'ssao':%s,'lighting':'%s'},'outputs':[",
                      effects[lrand48() % 3], (int[]){1, 4, 9}[lrand48() % 3],
                      bits & 64 ? "true" : "false", methods[lrand48() % 3]);
        for (long i = lrand48() % 8; i >= 0; i--)
            buffer_printf(&rest, "{'name':'%ld','channel':'%s'}%s", i,
                          channel_rows[lrand48() % 3 ? lrand48() % CHANNEL_COUNT : 0].name,
                          i ? "," : "]");
        *buffer_extend(&rest, 1) = '\0';
        const struct plan *plan = plan_for(device, objects[lrand48() % COUNT_OF(objects)],
                                           lights[lrand48() % 4], (char *)rest.data);
        buffer_release(&rest);
        bool *written = memory_zeroed(plan->target_count, sizeof *written);
        size_t number = 0;
        for (const struct step *step = plan->steps; step; step = step->next)
            check_step(plan, step, number++, written);
        free(written);
        for (size_t i = 0; i < now.open.job.output_count; i++)
            assert_int_equal(count_rows_read(i), now.open.job.outputs[i].format == FORMAT_JSON
                                                     ? 0
                                                     : now.open.job.height);
    }
}

static void culling_goes_as_far_as_it_pays(void **state)
{
    (void)state;
    const char *dense = ",{'shape':'sphere','segments':128}", *small = "'width':64,'height':64";
    struct abilities device = cpu;
    assert_int_equal(plan_for(device, dense, "", ONE_SAMPLE)->culling.method, CULL_BY_BOXES);
    assert_int_equal(plan_for(device, dense, "", small)->culling.method, CULL_BY_DEPTHS);
    assert_int_equal(now.plan.culling.samples.count, 4);
    assert_non_null(now.plan.views->draws.opaque.items[1]->kept);
    device.tuned_for_cpu = false;
    assert_int_equal(plan_for(device, dense, "", small)->culling.method, CULL_CLUSTERS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_picture_takes_one_pass_of_lighting),
        cmocka_unit_test(culling_goes_as_far_as_it_pays),
        cmocka_unit_test(depth_alone_is_never_lit),
        cmocka_unit_test(blended_surfaces_add_their_pass_and_a_resolve),
        cmocka_unit_test(only_a_mirror_in_view_widens_the_layout),
        cmocka_unit_test(four_samples_share_a_gbuffer_where_the_device_can),
        cmocka_unit_test(a_gpu_finds_its_lights_without_the_cpu),
        cmocka_unit_test(a_shadow_map_that_the_device_holds_is_not_drawn),
        cmocka_unit_test(bands_cover_each_row_once),
        cmocka_unit_test(the_largest_frame_with_every_effect_has_small_targets),
        cmocka_unit_test(any_plan_reads_only_what_it_has_written_and_gives_each_output),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
