#include "renderer/model_info.h"

#include "base/paths.h"
#include "renderer/assets/models/pose.h"

#include <stdlib.h>

static cJSON *text_of(const char *name)
{
    char *utf8 = path_to_utf8(name);
    cJSON *text = cJSON_CreateString(utf8);
    free(utf8);
    return text;
}

static void add_names(cJSON *info, const char *key, const char *const *names, size_t count)
{
    cJSON *list = cJSON_AddArrayToObject(info, key);
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(list, text_of(names[i]));
}

static cJSON *add_named(cJSON *list, const char *name)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToObject(item, "name", text_of(name));
    cJSON_AddItemToArray(list, item);
    return item;
}

static cJSON *point_of(struct vec3 point)
{
    return cJSON_CreateDoubleArray((const double[]){point.x, point.y, point.z}, 3);
}

static void add_bounds(cJSON *info, struct box bounds)
{
    if (box_is_empty(bounds)) {
        cJSON_AddItemToObject(info, "size", point_of(vec3(0, 0, 0)));
        cJSON_AddNullToObject(info, "bounds");
        return;
    }
    cJSON_AddItemToObject(info, "size", point_of(box_size(bounds)));
    cJSON *corners = cJSON_AddArrayToObject(info, "bounds");
    cJSON_AddItemToArray(corners, point_of(bounds.min));
    cJSON_AddItemToArray(corners, point_of(bounds.max));
}

static void add_counts(cJSON *info, const struct model *model, const struct model_pose *pose)
{
    size_t triangles = 0, vertices = 0;
    for (size_t i = 0; i < pose->instance_count; i++) {
        const struct mesh *mesh = &model->meshes[pose->instances[i].mesh];
        triangles += mesh->topology == TOPOLOGY_TRIANGLES ? mesh->index_count / 3 : 0;
        vertices += mesh->vertex_count;
    }
    cJSON_AddNumberToObject(info, "triangles", (double)triangles);
    cJSON_AddNumberToObject(info, "vertices", (double)vertices);
}

void model_info_add_animations(cJSON *info, const struct model *model)
{
    cJSON *animations = cJSON_AddArrayToObject(info, "animations");
    for (size_t i = 0; i < model->animation_count; i++)
        cJSON_AddNumberToObject(add_named(animations, model->animation_names[i]), "seconds",
                                model_animation_end(model, i));
}

static void add_lists(cJSON *info, const struct model *model, const struct model_pose *pose)
{
    cJSON *nodes = cJSON_AddArrayToObject(info, "nodes");
    bool is_robot = model->node_count > 0 && model->nodes[0].is_link;
    for (size_t i = 0; i < model->node_count; i++)
        if (!is_robot || model->nodes[i].is_link)
            cJSON_AddItemToArray(nodes, text_of(model->nodes[i].name));
    cJSON *materials = cJSON_AddArrayToObject(info, "materials");
    for (size_t i = 0; i < model->material_count; i++)
        cJSON_AddItemToArray(materials, text_of(model->materials[i].name));
    model_info_add_animations(info, model);
    add_names(info, "variants", model->variant_names, model->variant_count);
    cJSON *cameras = cJSON_AddArrayToObject(info, "cameras");
    for (size_t i = 0; i < pose->camera_count; i++) {
        const struct model_camera *camera = &pose->cameras[i];
        cJSON_AddItemToArray(cameras, text_of(camera->name[0] ? camera->name : camera->node_name));
    }
}

void model_info_add_joints(cJSON *info, const struct model *model)
{
    cJSON *joints = cJSON_AddArrayToObject(info, "joints");
    for (size_t i = 0; i < model->joint_names.count; i++) {
        const struct model_joint *joint = &model->joints[i];
        if (!joint_is_single(joint))
            continue;
        bool limited = isfinite(joint->lower) && isfinite(joint->upper);
        cJSON *item = add_named(joints, joint->name);
        cJSON_AddStringToObject(item, "type",
                                joint->type == JOINT_PRISMATIC ? "prismatic"
                                : limited                      ? "revolute"
                                                               : "continuous");
        if (limited) {
            cJSON_AddNumberToObject(item, "lower", joint->lower);
            cJSON_AddNumberToObject(item, "upper", joint->upper);
        }
        if (joint->leader >= 0)
            cJSON_AddItemToObject(item, "mimics", text_of(model->joints[joint->leader].name));
    }
}

static void look_for_images(struct file_set *files, const struct file *file,
                            const struct material *material)
{
    for (int slot = 0; slot < MAP_COUNT; slot++) {
        const struct model_image *image = material->maps[slot].image;
        const struct file *found;
        if (image && image->reference)
            files_find_reference(files, file, image->reference, &found, &(struct error){0});
    }
}

cJSON *model_info_describe(struct sequence_state *sequence, struct error *err)
{
    const struct job_scene *scene = &sequence->job->scene;
    struct library *library = sequence->library;
    size_t place = 0;
    while (place < scene->object_count && !scene->objects[place].model)
        place++;
    if (place == scene->object_count) {
        error_set(err, ERROR_INVALID_JOB, "info describes a model, and the job has none");
        return NULL;
    }
    const char *name = scene->objects[place].model;
    const struct loaded_model *loaded = library_model(library, name, err);
    const struct file *file;
    if (!loaded || files_find(library->files, name, &file, err) != FILE_FOUND)
        return NULL;
    const struct model *model = loaded->model;
    for (size_t i = 0; i < model->material_count; i++)
        look_for_images(library->files, file, model->materials[i].material);
    if (!files_check_complete(library->files, NULL, err))
        return NULL;

    struct arena arena = {0};
    struct model_pose rest = model_pose(model, POSE_NONE, 0, POSE_NONE, &arena);
    struct string_set missing = {0};
    files_list_absent(library->files, &missing);
    cJSON *info = cJSON_CreateObject();
    cJSON_AddStringToObject(info, "model", name);
    add_bounds(info, sequence->object_bounds[place]);
    add_counts(info, model, &rest);
    add_lists(info, model, &rest);
    model_info_add_joints(info, model);
    add_names(info, "missing_files", (const char *const *)missing.items, missing.count);
    add_names(info, "warnings", (const char *const *)library->warnings->items,
              library->warnings->count);
    string_set_release(&missing);
    arena_release(&arena);
    return info;
}
