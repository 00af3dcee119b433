/* The job's output `index`, as a raster of renderer/encode. */
#pragma once

#include "renderer/passes/run.h"

/* Decodes its channel from the G-buffer. */
void pass_channel(struct run *run);

/* Reads the source back as it is; without one, the output is zeros. */
void pass_read(struct run *run);

/* Reads a depth buffer back, as metres. */
void pass_read_depth(struct run *run);
