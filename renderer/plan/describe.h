/* A plan as JSON. */
#pragma once

#include "renderer/plan/plan.h"

#include <cjson/cJSON.h>

/* For --plan. The caller owns the result. */
cJSON *plan_describe(const struct plan *plan);

/* Adds the members of a reply's `stats` that describe the frame. Counts add up over its plans. */
void plan_add_stats(const struct plan *plan, cJSON *stats);

/* 0 for NULL, and for a table. */
double plan_target_bytes(const struct plan_target *target);
