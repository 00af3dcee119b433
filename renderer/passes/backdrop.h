/* What lies behind glass: see shaders/lighting/backdrop.glsl. */
#pragma once

#include "renderer/passes/run.h"

/* Fills the view's rows of it from sums of `sum_of` samples, and after the last row its mipmaps. */
void pass_backdrop(struct run *run);

/* For a step that reads it. */
void backdrop_define(const struct run *run, struct defines *defines);
void backdrop_bind(const struct run *run);
