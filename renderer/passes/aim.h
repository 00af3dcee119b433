/* The camera as the shaders get it. */
#pragma once

#include "renderer/passes/run.h"

/* Sets the block of shaders/view_block.glsl, and returns the step's view shifted to its sample.
 * Samples lie on a rotated grid, where no two share a row or a column. */
struct view aim_view(struct gl *gl, const struct plan *plan, const struct step *step);

/* For a pass that draws one list of casters from many sides. It calls aim_view when it is done. */
void aim_projection(struct gl *gl, const struct mat4 *projection);
