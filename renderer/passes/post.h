/* The post chain. An effect is a shader and a row in post.c, which names one of a few ways to run a
 * shader over the picture. */
#pragma once

#include "renderer/passes/run.h"

/* What effects know of each pixel: see shaders/post/guide_texel.glsl. */
void pass_guide(struct run *run);
void pass_widen_guide(struct run *run);

/* The job's effect `index`. Without a SOURCE, it changes its RESULT in place. */
void pass_effect(struct run *run);
