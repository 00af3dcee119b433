/* Draws meshes with their materials, each with a shader specialised to just what it uses. */
#pragma once

#include "renderer/passes/frame.h"

enum mesh_purpose {
    MESHES_GBUFFER,       /* a blended surface counts from alpha_threshold up */
    MESHES_FORWARD_SOLID, /* the parts of blended surfaces that hide what is behind them */
    MESHES_FORWARD,       /* the rest */
    MESHES_DEPTH,
    MESHES_SHADOW, /* `model_view` goes all the way to the map's clip space */
};

/* The caller has attached the targets and set the state. `defines` are the pass's own. */
void meshes_draw(struct frame *frame, const struct draw_list *list, enum mesh_purpose purpose,
                 const struct defines *defines);
