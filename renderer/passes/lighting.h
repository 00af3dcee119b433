/* Lights the G-buffer. Both look at the step's `tone_map`, `has_flags`, `encodes` and `adds`. */
#pragma once

#include "renderer/passes/run.h"

void pass_lighting(struct run *run);

/* One compute shader finds the edges and the tiles' lights, and shades straight to the picture. */
void pass_computed_lighting(struct run *run);
