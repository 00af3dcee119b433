/* Draws meshes with their materials, each with a shader specialised to just what it uses. */
#pragma once

#include "renderer/passes/frame.h"

enum mesh_purpose {
    MESHES_GBUFFER,      /* of a blended surface, only the solid parts */
    MESHES_BLENDED_DATA, /* to the G-buffer too, from alpha_threshold up */
    MESHES_FORWARD,      /* the parts that are not solid */
    MESHES_DEPTH,
    MESHES_SHADOW, /* `model_view` goes all the way to the map's clip space */
};

/* The caller has attached the targets and set the state. `defines` are the pass's own. */
void meshes_draw(struct frame *frame, const struct draw_list *list, enum mesh_purpose purpose,
                 const struct defines *defines);
