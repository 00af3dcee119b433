/* Whether a frame's triangles are culled one by one, and at which samples. */
#pragma once

#include "renderer/plan/plan.h"

/* For a plan whose sampling is chosen. */
struct sample_pattern samples_of(const struct plan *plan);

/* NULL if it pays. */
const char *reason_against_culling(const struct plan *plan, const struct sample_pattern *samples);
