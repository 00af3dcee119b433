/* The post chain. An effect is a shader and a row in post.c, which names one of a few ways to run a
 * shader over the picture. */
#pragma once

#include "renderer/passes/run.h"

/* What effects know of each pixel: see shaders/post/guide.frag.glsl. */
void pass_guide(struct run *run);

/* The job's effect `index`. */
void pass_effect(struct run *run);
