/* The uniforms of shaders/background_image.glsl. */
#pragma once

#include "renderer/passes/run.h"

/* For the program in use. The plan must have a background. */
void run_bind_background(const struct run *run);
