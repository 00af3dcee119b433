/* The passes that draw their step's `meshes` to depth or the G-buffer, and the mask made of that.
 */
#pragma once

#include "renderer/passes/run.h"

/* To the layer `index`. */
void pass_shadow_map(struct run *run);
void pass_depth(struct run *run);
void pass_geometry(struct run *run);
void pass_mask(struct run *run);
