/* Changing one field of a job's JSON, by a path such as scene.objects[0].parts["Leg.001"].id. */
#pragma once

#include "base/error.h"

#include <cjson/cJSON.h>

/* Gives `object` this member in place of one whose key differs at most in letter case. */
void member_set(cJSON *object, const char *key, cJSON *value);

/* Takes over `value`, and makes the objects and lists on the way to it. An index may be one past a
 * list's end. A null removes the field. */
bool job_path_set(cJSON *job, const char *path, cJSON *value, struct error *err);

/* The object that an output's text, "CHANNEL" or "CHANNEL:FORMAT", stands for. */
cJSON *output_from_text(const char *text);
