/* The steps that light the G-buffer and the blended surfaces. */
#pragma once

#include "renderer/plan/gbuffer_steps.h"

void add_light_table(struct view_steps *steps);
void add_ssao(struct view_steps *steps);

/* The tiles' lists, or the light of the volumes. */
void add_local_lights(struct view_steps *steps);

/* Adds to the sums, or makes the picture if the view is plain. `blended` is for MESHES_FORWARD. */
void add_shading(struct view_steps *steps, const struct mesh_list *blended);
