/* The channels flow and object_position, which the meshes' vertices carry to the pixels. */
#pragma once

#include "renderer/passes/run.h"

/* Draws `meshes` where they are at the depth of MASK, for the output at `index`. */
void pass_trace(struct run *run);
