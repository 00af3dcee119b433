/* Carries out a plan. */
#pragma once

#include "renderer/gl/readback.h"
#include "renderer/gl/stopwatch.h"
#include "renderer/plan/plan.h"
#include "renderer/resources/shadow_maps.h"

struct execution {
    struct gl *gl;
    struct shadow_maps *shadow_maps;
    struct stopwatch *stopwatch;
    struct string_set *warnings;
    /* For each output, zeroed. It gets pixels of its raster type, which the caller releases. */
    struct raster *outputs;
    struct annotations *annotations; /* that channel is summed here, and has no raster */
};

bool plan_execute(const struct plan *plan, const struct execution *execution, struct error *err);
