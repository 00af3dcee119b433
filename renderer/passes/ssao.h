/* Screen-space ambient occlusion. */
#pragma once

#include "renderer/passes/run.h"

void pass_ssao(struct run *run);
/* Along the axis `index`. */
void pass_ssao_blur(struct run *run);
