#include "renderer/outline.h"

#include "renderer/model_info.h"
#include "renderer/object_list.h"

static cJSON *add_light(cJSON *list, const struct job_light *light)
{
    static const char *const types[] = {
        [LIGHT_DIRECTIONAL] = "directional", [LIGHT_POINT] = "point", [LIGHT_SPOT] = "spot"};
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(list, item);
    cJSON_AddStringToObject(item, "type", types[light->type]);
    cJSON_AddItemToObject(item, "color", cJSON_CreateDoubleArray(light->color, 3));
    cJSON_AddNumberToObject(item, "intensity", light->intensity);
    if (light->type != LIGHT_DIRECTIONAL)
        cJSON_AddItemToObject(item, "position", cJSON_CreateDoubleArray(light->position, 3));
    if (light->type != LIGHT_POINT)
        cJSON_AddItemToObject(item, "direction", cJSON_CreateDoubleArray(light->direction, 3));
    if (light->type != LIGHT_DIRECTIONAL && light->range > 0)
        cJSON_AddNumberToObject(item, "range", light->range);
    if (light->type == LIGHT_SPOT)
        cJSON_AddNumberToObject(item, "outer_angle", light->outer_angle);
    cJSON_AddBoolToObject(item, "shadows", light->shadows);
    return item;
}

static void add_lights(cJSON *list, const struct shot *shot)
{
    for (size_t i = 0; i < shot->setting.light_count; i++)
        cJSON_AddNumberToObject(add_light(list, &shot->setting.lights[i]), "index", (double)i);
    for (size_t place = 0; place < shot->scene.object_count; place++) {
        const struct scene_object *object = &shot->scene.objects[place];
        for (size_t i = 0; i < object->light_count; i++) {
            cJSON *item = add_light(list, &shot->scene.lights[object->first_light + i]);
            cJSON_AddNumberToObject(item, "object", (double)place);
            cJSON_AddNumberToObject(item, "index", (double)i);
        }
    }
}

static void add_models(cJSON *models, const struct scene *scene)
{
    struct string_set files = {0};
    for (size_t i = 0; i < scene->object_count; i++) {
        const struct object_frame *frame = &scene->frames[i];
        if (!frame->model || string_set_find(&files, frame->file, NULL))
            continue;
        string_set_add(&files, frame->file);
        cJSON *model = cJSON_AddObjectToObject(models, frame->file);
        model_info_add_animations(model, frame->model);
        model_info_add_joints(model, frame->model);
    }
    string_set_release(&files);
}

cJSON *outline_describe(struct sequence_state *sequence, size_t index, struct error *err)
{
    const struct shot *shot = sequence_shot(sequence, 0, index, 0, err);
    if (!shot)
        return NULL;
    cJSON *outline = cJSON_CreateObject();
    cJSON_AddNumberToObject(outline, "frames", (double)sequence->frame_count);
    if (sequence->job->frames.sequence == SEQUENCE_SPIN) {
        const double pivot[] = {sequence->pivot.x, sequence->pivot.y, sequence->pivot.z};
        cJSON_AddItemToObject(outline, "pivot", cJSON_CreateDoubleArray(pivot, 3));
    }
    cJSON_AddItemToObject(outline, "objects",
                          object_list_of_scene(shot->setting.objects, &shot->scene));
    add_lights(cJSON_AddArrayToObject(outline, "lights"), shot);
    add_models(cJSON_AddObjectToObject(outline, "models"), &shot->scene);
    return outline;
}
