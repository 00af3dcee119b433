/* The `objects` of a reply. It is written as text: for a large scene, building and printing a tree
 * took longer than a frame. */
#pragma once

#include "renderer/scene/scene.h"

#include <cjson/cJSON.h>

/* Zeroed: empty. */
struct object_list {
    struct buffer text;
};

/* `index` may be NULL. */
void object_list_add(struct object_list *list, const struct job_object *object, struct box bounds,
                     const size_t *index);

/* Releases the list, and returns it as a raw item. */
cJSON *object_list_finish(struct object_list *list);

/* A whole list, with each object's bounds in that scene. */
cJSON *object_list_of_scene(const struct job_object *objects, const struct scene *scene);
