/* The steps that draw shadows: the maps that the device keeps, and what a view reads of them. */
#pragma once

#include "renderer/plan/gbuffer_steps.h"

/* What all of a frame's views share. Each is NULL if the frame has none. */
struct shadow_targets {
    struct plan_target *maps, *sky_maps, *ground_shade;
};

/* With steps for those that the device does not hold. */
struct shadow_targets add_shadow_maps(struct builder *builder);

/* Gives the view the shared targets, and adds its picture of the ground. After its light table. */
void add_view_shadows(struct view_steps *steps, struct shadow_targets shared);

/* How much of the sky the G-buffer's surfaces see. The first of a view's G-buffers serves all. */
void add_openness(struct view_steps *steps);
