/* What the files of this folder share. */
#pragma once

#include "renderer/view_drawing.h"

#include <stdio.h>
#include <stdlib.h>

/* The execution's outputs are for each use to set. */
struct picking {
    const struct plan_request *request;
    struct library *library;
    struct execution execution;
    int x, y;
};

/* Floats hold seven digits, and more would only be noise. */
static inline cJSON *json_of_floats(const float *values, int count)
{
    cJSON *list = cJSON_CreateArray();
    for (int i = 0; i < count; i++) {
        char text[32];
        snprintf(text, sizeof text, "%.7g", (double)values[i] + 0);
        cJSON_AddItemToArray(list, cJSON_CreateNumber(strtod(text, NULL)));
    }
    if (count > 1)
        return list;
    cJSON *number = cJSON_DetachItemFromArray(list, 0);
    cJSON_Delete(list);
    return number;
}
