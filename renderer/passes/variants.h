/* A mesh's variant as its shader learns of it: see shaders/material/switches.glsl. */
#pragma once

#include "renderer/gl/program.h"
#include "renderer/plan/meshes.h"

void variant_define(const struct mesh_variant *variant, struct defines *defines);

/* Makes the general shader in use do what the one specialised to `own` does. */
void variant_switch(const struct gl *gl, const struct mesh_variant *own);
