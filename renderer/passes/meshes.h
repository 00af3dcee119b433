/* Draws a step's meshes with their materials. */
#pragma once

#include "renderer/passes/run.h"

struct mesh_options {
    const char *fragment; /* the shader */
    struct defines defines;
    const struct rect *within; /* only the draws that may cover a part of it; NULL for all */
    const float *list_region;  /* u_region of shaders/lighting/fragment_lists.glsl */
    void (*set_uniforms)(const struct run *run); /* of the pass, for each program; may be NULL */
};

/* The caller has attached the targets and set the state. */
void meshes_draw(const struct run *run, const struct mesh_options *options);
