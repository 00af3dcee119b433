/* Lights the G-buffer. Both look at the step's `tone_map`, `has_flags`, `encodes` and `adds`. */
#pragma once

#include "renderer/passes/run.h"

void pass_lighting(struct run *run);

/* One compute shader both finds the tiles' lights and shades, straight to the picture. */
void pass_tiles_and_lighting(struct run *run);
