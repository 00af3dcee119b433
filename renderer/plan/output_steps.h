/* The steps from the G-buffer and the sums of light to the job's outputs. */
#pragma once

#include "renderer/plan/view_steps.h"

/* What post effects know of each pixel. */
void add_guide(struct view_steps *steps);

/* Reads the outputs that are taken at the pixels' centres. */
void add_data_outputs(struct view_steps *steps);

/* Resolves the sums, and reads the radiance, and the picture unless effects follow. */
void add_shaded_outputs(struct view_steps *steps);

/* Applies them to the whole image, and reads the picture. */
void add_effects(struct view_steps *steps);
