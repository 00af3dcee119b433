/* Blended surfaces, in order at each pixel. Every fragment is shaded once and put in its pixel's
 * list; the lists are merge-sorted by depth, and then composed front to back. Where the fragments
 * outgrow their buffer, the image is done in smaller regions. */
#pragma once

#include "renderer/passes/run.h"

/* Looks at the step's `meshes`, `tone_map` and `adds`. */
void pass_blended(struct run *run);
