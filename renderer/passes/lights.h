/* The lights as the shaders get them. */
#pragma once

#include "renderer/passes/run.h"

/* Sets the block of shaders/light.glsl, for all of the view's later steps. */
void pass_light_table(struct run *run);

/* For a shader that includes shade.glsl. With `tiled`, it loops over its tile's lights. */
void lights_define(const struct run *run, bool tiled, struct defines *defines);
