/* One view of one frame, from its request to its pixels: one plan, or for a lens with distortion a
 * plan for each part. */
#pragma once

#include "renderer/passes/execute.h"

#include <cjson/cJSON.h>

struct view_drawing {
    const struct plan_request *request;
    struct library *library;
    struct execution execution; /* its outputs are the caller's to release, also on failure */
    cJSON *stats;               /* gets what describes the plans; may be NULL */
    bool shows_something;       /* the result: whether any draw was in view */
    unsigned lobes;             /* and the lobes of those */
};

bool view_draw(struct view_drawing *drawing, struct error *err);

/* Its plan, or that of its first part. NULL on failure. */
cJSON *view_describe_plan(const struct plan_request *request, struct library *library,
                          struct error *err);
