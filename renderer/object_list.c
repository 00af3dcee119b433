#include "renderer/object_list.h"

#include "base/json_text.h"

void object_list_add(struct object_list *list, const struct job_object *object, struct box bounds,
                     const size_t *index)
{
    struct buffer *text = &list->text;
    json_add_number(text, text->size ? ",{\"id\":" : "[{\"id\":", object->id.value);
    json_add_string(text, ",\"name\":", object->name);
    json_add_box(text, ",\"bounds\":", bounds);
    if (index)
        json_add_number(text, ",\"index\":", (double)*index);
    json_add_text(text, "}");
}

cJSON *object_list_finish(struct object_list *list)
{
    json_add_text(&list->text, list->text.size ? "]" : "[]");
    *buffer_extend(&list->text, 1) = '\0';
    cJSON *item = cJSON_CreateRaw((const char *)list->text.data);
    buffer_release(&list->text);
    return item;
}

cJSON *object_list_of_scene(const struct job_object *objects, const struct scene *scene)
{
    struct object_list list = {0};
    for (size_t i = 0; i < scene->object_count; i++)
        object_list_add(&list, &objects[i], scene_object_bounds(scene, i), NULL);
    return object_list_finish(&list);
}
