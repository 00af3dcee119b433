/* Which shader draws a mesh. One that is specialised to the mesh's variant is the fastest, but
 * takes llvmpipe a third of a second to build. So a frame with many variants has a few general
 * shaders, in which each draw switches off what it lacks. They give the same bytes. */
#pragma once

#include "renderer/plan/step.h"

struct general_variant {
    enum mesh_purpose purpose;
    struct mesh_variant variant;
    struct general_variant *next;
};

/* A list in `arena`, or NULL if the steps have so few variants that each keeps its own shader. */
const struct general_variant *general_variants_for(const struct step *steps, struct arena *arena);

/* One of the list's variants, or else `own`. */
const struct mesh_variant *variant_drawn(const struct general_variant *list,
                                         enum mesh_purpose purpose, const struct mesh_variant *own);
