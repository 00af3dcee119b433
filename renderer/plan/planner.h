/* Decides how a frame is drawn. */
#pragma once

#include "renderer/plan/plan.h"

/* Fails with ERROR_LIMIT. What `request` points to must outlive the plan. Release the plan whether
 * or not this succeeds. */
bool plan_frame(struct plan *plan, const struct plan_request *request, struct string_set *warnings,
                struct error *err);

void plan_release(struct plan *plan);
