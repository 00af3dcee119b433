/* What the parser makes of valid jobs, and its limits. tests/jobs/test_job_errors.py has the errors
 * as clients see them. */
#include "base/linalg.h"
#include "base/memory.h"
#include "protocol/job.h"
#include "protocol/job_frames.h"
#include "protocol/job_parse.h"
#include "protocol/job_views.h"
#include "protocol/material_fields.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cjson/cJSON.h>
#include <cmocka.h>

#define assert_near(a, b) assert_true(fabs((a) - (b)) < 1e-9)

static struct job job;
static struct error err;
static struct frame_objects scratch;

/* Apostrophes stand for double quotes. */
static bool parse_within(const struct limits *limits, const char *text)
{
    char *json = memory_printf("%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    job_release(&job);
    bool ok = job_parse_text(&job, (struct bytes){(uint8_t *)json, strlen(json)}, limits, &err);
    free(json);
    return ok;
}

static void parse(const char *text)
{
    if (!parse_within(&default_limits, text))
        fail_msg("%s: %s", err.path, err.message);
}

static int release(void **state)
{
    (void)state;
    job_release(&job);
    frame_objects_release(&scratch);
    return 0;
}

static void what_is_left_out_gets_its_default(void **state)
{
    (void)state;
    parse("{'scene':{'objects':[{'model':'a.glb'},{'shape':'cone'}]}}");
    assert_true(job.width == 1280 && job.height == 720 && job.settings.samples == 4);
    assert_true(job.frames.sequence == SEQUENCE_SINGLE && job.frames.count == 1);
    assert_true(job.output_count == 1 && job.outputs[0].format == FORMAT_PNG);
    assert_string_equal(job.outputs[0].name, "color");
    assert_true(!job.camera.fov.given && job.camera.fov.value == 45 && job.camera.up.value[1] == 1);
    assert_true(!job.settings.ssao.enabled && job.settings.ssao.samples == 64);
    const struct job_object *cone = &job.scene.objects[1];
    assert_string_equal(cone->path, "scene.objects[1]");
    assert_true(!cone->id.given && cone->id.value == 2 && cone->segments.value == 32);
    assert_true(cone->visible.value && cone->scale.value[2] == 1 && cone->rotation.value[3] == 1);
    const struct job_material *material = job_default_material();
    assert_true(material->roughness.value == 0.5 && material->color.value[3] == 1);
    assert_int_equal(job.warnings.count, 0);
}

static void short_forms_mean_what_the_long_ones_do(void **state)
{
    (void)state;
    parse("{'Scene':{'ambient':'#FF800040','environment':'Sky.hdr','background':'Transparent',"
          "'lights':[{'type':'SPOT','direction':[0,-3,4]}],'objects':[{'shape':'box','scale':2}]},"
          "'settings':{'ssao':true},'post':['fxaa','blur'],'outputs':['Depth:PNG16','position'],"
          "'files':{'a':null,'b':'ABCDEF0123456789abcdef0123456789abcdef0123456789abcdef0123456789'"
          "}}");
    const struct job_ambient *ambient = &job.scene.ambient;
    assert_true(ambient->given && ambient->sky[0] == 1 && ambient->sky[2] == 0);
    assert_near(ambient->ground[1], 0.2158605001); /* sRGB 128 */
    assert_near(ambient->ground[3], 64 / 255.0);
    assert_string_equal(job.scene.environment.file, "Sky.hdr");
    assert_true(string_set_find(&job.named_files, "Sky.hdr", NULL));
    assert_true(job.scene.background.given && job.scene.background.value[3] == 0);
    assert_near(job.scene.lights[0].direction[1], -0.6);
    assert_true(job.scene.objects[0].scale.value[2] == 2 && job.settings.ssao.enabled);
    assert_true(job.post[1].effect == EFFECT_BLUR && job.post[1].radius == 4);
    assert_true(job.outputs[0].channel == CHANNEL_DEPTH && job.outputs[0].format == FORMAT_PNG16);
    assert_int_equal(job.outputs[1].space, SPACE_WORLD);
    assert_null(job.uploads[0].sha256);
    assert_memory_equal(job.uploads[1].sha256, "abcdef01", 8);
}

static void angles_turn_about_x_then_y_then_z(void **state)
{
    (void)state;
    unsigned seed = 2;
    for (int round = 0; round < 200; round++) {
        double angles[3], expected[3] = {1, 2, 3};
        for (int axis = 0; axis < 3; axis++) {
            angles[axis] = rand_r(&seed) % 2000 - 1000;
            double *u = &expected[(axis + 1) % 3], *v = &expected[(axis + 2) % 3], old_u = *u;
            *u = old_u * cos(radians(angles[axis])) - *v * sin(radians(angles[axis]));
            *v = old_u * sin(radians(angles[axis])) + *v * cos(radians(angles[axis]));
        }
        char text[128];
        snprintf(text, sizeof text, "{'scene':{'objects':[{'shape':'box','rotation':[%g,%g,%g]}]}}",
                 angles[0], angles[1], angles[2]);
        parse(text);
        struct mat4 turn =
            mat4_from_trs(vec3(0, 0, 0), job.scene.objects[0].rotation.value, vec3(1, 1, 1));
        assert_near(vec3_length(vec3_sub(mat4_point(&turn, vec3(1, 2, 3)), VEC3_OF(expected))), 0);
    }
}

static void a_frame_merges_into_the_job_and_not_into_the_frame_before(void **state)
{
    (void)state;
    parse("{'scene':{'materials':{'brick':{'roughness':0.9,'height_map':'h.png'}},'objects':["
          "{'shape':'plane'},{'name':'a','shape':'box','position':[1,2,3],'material':'brick'}]},"
          "'frames':[{'objects':{'a':{'matrix':[[1,0,0,5],[0,1,0,0],[0,0,1,0],[0,0,0,1]],"
          "'model':'m.glb','variant':2,'material':{'depth_map':'d.png','metallic':1}}},"
          "'lights':[],'camera':{'fit':['a']}},{'objects':{'a':{'visible':false}},'time':2}]}");
    struct job_scene first = job_frame_scene(&job, 0, &scratch);
    const struct job_object *a = &first.objects[1];
    assert_string_equal(a->path, "frames[0].objects.a");
    assert_true(a->matrix.given && a->matrix.rows[0][3] == 5);
    assert_true(!a->position.given && a->position.value[0] == 0 && a->scale.value[0] == 1);
    assert_true(a->model && !a->shape.given && a->variant.index == 2 && a->id.value == 2);
    assert_true(a->material->roughness.value == 0.9 && a->material->metallic.value == 1);
    assert_true(a->material->depth_map && !a->material->height_map);
    assert_int_equal(first.environment.kind, ENVIRONMENT_NONE);
    assert_int_equal(job_frame_camera(&job, 0, 0)->fit[0], 1);
    assert_int_equal(job.named_files.count, 3);

    struct job_scene second = job_frame_scene(&job, 1, &scratch);
    a = &second.objects[1];
    assert_true(!a->visible.value && !a->matrix.given && !a->model && a->position.value[1] == 2);
    assert_true(a->material->height_map && !a->material->metallic.given);
    assert_true(second.environment.kind == ENVIRONMENT_STUDIO && second.time.value == 2);
    assert_ptr_equal(job_frame_camera(&job, 1, 0), &job.camera);
}

static void animate_steps_the_time(void **state)
{
    (void)state;
    parse("{'frames':{'animate':{'fps':4,'start':1}}}");
    assert_true(job.frames.sequence == SEQUENCE_ANIMATE && job.frames.count == 0);
    assert_near(job_frame_scene(&job, 3, &scratch).time.value, 1.75);
}

static void a_resolved_camera_parses_back_exactly(void **state)
{
    (void)state;
    parse("{'camera':{'pose':[[0.1,0,0.99498743710662,6378137.000000001],[0,1,0,0],"
          "[-0.99498743710662,0,0.1,0],[0,0,0,1]],'axes':'opencv','ortho_height':1e-7,"
          "'near':-0.30000000000000004,'far':0}}");
    assert_true(job.camera.pose.rows[0][3] == 6378137.000000001);
    assert_true(job.camera.near.value == -0.30000000000000004 && job.camera.axes == AXES_OPENCV);
    assert_int_equal(job.warnings.count, 0);
}

static void each_limit_lets_its_value_through_and_refuses_one_more(void **state)
{
    (void)state;
    struct limits limits;
    const struct {
        uint64_t *limit, value;
        const char *path, *job;
    } cases[] = {
        {&limits.job_bytes, 3, "", "{ }"},
        {&limits.job_nesting, 3, "", "{'comment':[[]]}"},
        {&limits.image_side, 9, "height", "{'width':8,'height':9}"},
        {&limits.objects, 2, "scene.objects",
         "{'scene':{'objects':[{'model':'a'},{'model':'a'}]}}"},
        {&limits.lights, 1, "frames[0].lights", "{'frames':[{'lights':[{'type':'spot'}]}]}"},
        {&limits.shadowed_lights, 1, "scene.lights[1].shadows",
         "{'scene':{'lights':[{'type':'spot'},{'type':'spot','shadows':true}]}}"},
        {&limits.frames, 2, "frames", "{'frames':[{},{}]}"},
        {&limits.frames, 36, "frames.turntable", "{'frames':{'turntable':36}}"},
        {&limits.frames, 3, "frames.animate", "{'frames':{'animate':{'start':0.3,'end':0.4}}}"},
        {&limits.post_effects, 2, "post", "{'post':['fxaa','fxaa']}"},
        {&limits.outputs, 2, "outputs", "{'outputs':['id','uv']}"},
        {&limits.frame_bytes, 2000, "outputs", "{'width':10,'height':10,'outputs':['id','uv']}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        limits = default_limits;
        *cases[i].limit = cases[i].value;
        assert_true(parse_within(&limits, cases[i].job));
        --*cases[i].limit;
        assert_false(parse_within(&limits, cases[i].job));
        assert_int_equal(err.code, ERROR_LIMIT);
        assert_string_equal(err.path, cases[i].path);
    }
    limits = default_limits;
    limits.parsed_job_bytes = 2 * sizeof(struct job_frame);
    assert_false(parse_within(&limits, "{'frames':[{},{},{}]}"));
    assert_true(err.code == ERROR_LIMIT && job.arena.bytes == 0);
}

static void the_most_objects_and_frames_parse(void **state)
{
    (void)state;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fputs("{'scene':{'objects':[", out);
    for (int i = 0; i < 65535; i++)
        fprintf(out, "%s{'shape':'box','name':'o%d'}", i ? "," : "", i);
    fputs("]},'frames':[", out);
    for (int i = 0; i < 100000; i++)
        fprintf(out, "%s{'objects':{'o%d':{'label':1}}}", i ? "," : "", i % 65535);
    fputs("]}", out);
    fclose(out);
    parse(text);
    free(text);
    assert_int_equal(job.scene.objects[65534].id.value, 65535);
    assert_int_equal(job.frames.list[99999].changes[0].place, 99999 - 65535);
}

static cJSON *random_descendant(cJSON *json, unsigned *seed, cJSON **parent)
{
    *parent = json;
    cJSON *child = cJSON_GetArrayItem(json, rand_r(seed) % cJSON_GetArraySize(json));
    return child->child && rand_r(seed) % 4 ? random_descendant(child, seed, parent) : child;
}

static void a_job_with_a_value_in_the_wrong_place_parses_or_names_a_path(void **state)
{
    (void)state;
    cJSON *sample = cJSON_Parse(
        "{\"scene\":{\"materials\":{\"m\":{\"color\":\"#102030\",\"uv_scale\":2}},\"objects\":[{"
        "\"name\":\"a\",\"model\":\"m\",\"parts\":{\"p\":{\"id\":9,\"material\":\"m\"}}},{\"mesh\":"
        "{\"positions\":[[0,0,0],[1,0,1]],\"uvs\":[]},\"rotation\":[0,0,0,1]}],\"ambient\":"
        "[1,1,1],\"lights\":[{\"type\":\"spot\",\"range\":1}]},\"camera\":{\"fit\":[\"a\"]},"
        "\"outputs\":[\"id:npy\",{\"channel\":\"uv\"}],\"frames\":[{\"objects\":{\"a\":{\"id\":1}},"
        "\"environment\":{\"visible\":true}}],\"comment\":[null,1e999,-1,\"\",{}]}");
    unsigned seed = 3, accepted = 0;
    for (int round = 0; round < 10000; round++) {
        cJSON *json = cJSON_Duplicate(sample, true), *parent, *unused;
        for (int edits = 0; edits <= round % 2; edits++) {
            cJSON *old = random_descendant(json, &seed, &parent);
            cJSON *other = cJSON_Duplicate(random_descendant(sample, &seed, &unused), true);
            if (cJSON_IsObject(parent))
                cJSON_ReplaceItemInObjectCaseSensitive(parent, old->string, other);
            else
                cJSON_ReplaceItemViaPointer(parent, old, other);
        }
        release(NULL);
        if (job_parse(&job, json, &default_limits, &err))
            accepted += job_frame_scene(&job, 0, &scratch).object_count == job.scene.object_count;
        else
            assert_true(err.code == ERROR_INVALID_JOB && err.path[0] && err.message[0]);
        cJSON_Delete(json);
    }
    cJSON_Delete(sample);
    assert_true(accepted > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_left_out_gets_its_default),
        cmocka_unit_test(short_forms_mean_what_the_long_ones_do),
        cmocka_unit_test(angles_turn_about_x_then_y_then_z),
        cmocka_unit_test(a_frame_merges_into_the_job_and_not_into_the_frame_before),
        cmocka_unit_test(animate_steps_the_time),
        cmocka_unit_test(a_resolved_camera_parses_back_exactly),
        cmocka_unit_test(each_limit_lets_its_value_through_and_refuses_one_more),
        cmocka_unit_test(the_most_objects_and_frames_parse),
        cmocka_unit_test(a_job_with_a_value_in_the_wrong_place_parses_or_names_a_path),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
