/* Opaque materials with glTF's extensions stay deferred. The G-buffer gets a target for each lobe
 * that is in view, whose bytes shaders/lobes.glsl describes. */
#pragma once

#include "renderer/plan/view_steps.h"

/* Adds them to a new G-buffer: those that lighting needs, and with `data` those of the channels. */
void add_lobe_targets(struct view_steps *steps, bool data, int samples);

/* Lets the step read those that lighting needs. */
void read_lit_lobes(const struct view_steps *steps, struct step *step);
/* Lets the step read all that describe these lobes. */
void read_lobes(const struct view_steps *steps, struct step *step, unsigned lobes);

/* For a finished plan: leaves out the maps and lobes that the device has no samplers for. */
void fit_lobes_to_samplers(struct plan *plan, struct string_set *warnings);
