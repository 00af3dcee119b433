/* The shadow on `scene.ground`: see plan/shadow_ground.h. */
#pragma once

#include "renderer/passes/run.h"

/* `meshes` from every direction. With `index` 1 they are glass, and add to the opaque ones. */
void pass_silhouettes(struct run *run);
void pass_ground_sum(struct run *run);
/* Along the axis `index`. */
void pass_ground_blur(struct run *run);

/* For each pixel, how much of the background the shadow hides. */
void pass_ground(struct run *run);
