/* Draws and layers in the words of the job and of its models. */
#pragma once

#include "renderer/pick/layers.h"

/* Adds `object`, `name` and `node`. */
void draw_describe(cJSON *json, const struct plan_request *request, const struct draw *draw);

/* As in: objects[2] "table", node "leg". Free the result. */
char *draw_print_name(const struct plan_request *request, const struct draw *draw);

/* Adds those, and all else that is known of the surface. Without a layer, each is null. */
void layer_describe(cJSON *json, const struct plan_request *request, const struct layer *layer);
