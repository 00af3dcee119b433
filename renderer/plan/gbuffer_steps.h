/* The steps that fill a G-buffer. protocol/layouts.h has what its bytes mean. */
#pragma once

#include "renderer/plan/view_steps.h"

/* The opaque draws, once for all of the passes that draw them alike. */
struct opaque_meshes {
    const struct mesh_list *surfaces;
    const struct mesh_list *depths; /* NULL unless depth comes first */
};

struct opaque_meshes opaque_meshes_of(const struct view_steps *steps);

enum gbuffer_use {
    GBUFFER_FOR_CENTRES, /* with the targets that only channels read */
    GBUFFER_FOR_ONE_SAMPLE,
    GBUFFER_FOR_FOUR_SAMPLES,
};

/* A new G-buffer, in place of the one before. */
void add_gbuffer(struct view_steps *steps, enum gbuffer_use use, struct opaque_meshes meshes);

/* Lays the blended draws over it, where they are opaque enough to count. */
void add_blended_data(struct view_steps *steps);

/* Made when it is first asked for, so ask before adding the step that reads it. */
struct plan_target *gbuffer_mask(struct view_steps *steps);
