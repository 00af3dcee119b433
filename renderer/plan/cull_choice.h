/* How a frame's triangles are culled, and at which samples. */
#pragma once

#include "renderer/plan/plan.h"

/* For a plan whose sampling is chosen. */
struct culling culling_for(const struct plan *plan, const char **why);
