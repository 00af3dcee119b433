/* Adds the source and the addend, if there is one. */
#pragma once

#include "renderer/passes/run.h"

/* If the step has a `sum_of`, they are that many samples of its `layer`, and their mean is laid
 * over the background. Looks at `tone_map`, for the sky, and `encodes`. */
void pass_resolve(struct run *run);
