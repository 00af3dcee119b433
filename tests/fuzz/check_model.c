#include "protocol/job_parse.h"
#include "renderer/assets/model_load.h"
#include "renderer/assets/models/assimp/import.h"
#include "renderer/assets/models/joints.h"
#include "renderer/assets/models/pose.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

/* Takes the place of assimp, whose parsers are not ours. */
bool import_read(struct loader *loader, enum import_format format, struct buffer *content)
{
    (void)format;
    (void)content;
    return LOADER_FAIL(loader, ERROR_UNSUPPORTED, "", "is left to assimp");
}

static void check_pose(const struct model *model, int animation, double time, int variant)
{
    struct arena arena = {0};
    struct model_pose pose = model_pose(model, animation, time, variant, &arena);
    for (size_t i = 0; i < pose.instance_count; i++) {
        const struct model_instance *instance = &pose.instances[i];
        assert(instance->mesh < model->mesh_count && instance->node < model->node_count);
        assert(instance->material->alpha_mode <= ALPHA_BLEND);
        if (instance->deformed)
            check_mesh(instance->deformed);
    }
    arena_release(&arena);
}

static void check_joints(const struct model *model)
{
    static const double values[] = {1, -2, 3, 0.5, 0, 1e18, 2};
    struct arena arena = {0};
    size_t count = model->joint_names.count;
    const struct job_joint **settings = ARENA_NEW(&arena, const struct job_joint *, count);
    for (size_t i = 0; i < count; i++) {
        const struct model_joint *joint = &model->joints[i];
        assert(joint->node < model->node_count && model->nodes[joint->node].parent >= 0);
        assert(joint->leader < 0 || model->joints[joint->leader].leader < 0);
        struct job_joint *setting = ARENA_NEW(&arena, struct job_joint, 1);
        setting->list.values = values;
        while (!joint_takes(joint->type, setting->list.count))
            setting->list.count++;
        settings[i] = joint->leader < 0 ? setting : NULL;
    }
    struct model_pose pose = model_pose_with_joints(model, settings, &arena);
    for (size_t i = 0; i < model->node_count; i++)
        assert(matrix_is_finite(&pose.node_matrices[i]));
    arena_release(&arena);
}

static void check_loaded(const struct model *model)
{
    for (size_t i = 0; i < model->mesh_count; i++)
        check_mesh(&model->meshes[i]);
    for (size_t i = 0; i < model->node_count; i++)
        assert(model->nodes[i].name && model->nodes[i].parent < (int)i);
    if (model->joint_names.count)
        check_joints(model);
    check_pose(model, POSE_NONE, 0, (int)model->variant_count - 1);
    for (size_t i = 0; i < model->animation_count; i++) {
        double end = model_animation_end(model, i);
        check_pose(model, (int)i, end * 0.4, POSE_NONE);
        check_pose(model, (int)i, end + 1, POSE_NONE);
    }
}

void check_model(struct bytes content, struct bytes buffer)
{
    static const char text[] =
        "{\"scene\": {\"objects\": [{\"model\": \"model\"}]},"
        "\"files\": {\"model\": \"" FIRST_UPLOAD "\", \"data.bin\": \"" SECOND_UPLOAD "\"}}";
    static struct job job;
    struct limits limits = fuzz_limits();
    struct error err = {0};
    if (!job.width)
        job_parse_text(&job, (struct bytes){(const uint8_t *)text, strlen(text)}, &limits, &err);
    struct file_set *files = files_create(&job, fuzz_uploads(content, buffer), &limits);
    const struct file *file = NULL;
    files_find(files, "model", &file, &err);
    assert(file);
    struct model *model = model_load(file, files, &limits, &err);
    if (model)
        check_loaded(model);
    else
        check_error(&err);
    model_destroy(model);
    files_destroy(files);
}
