/* The channel annotations. */
#pragma once

#include "renderer/passes/run.h"

/* Adds to the run's annotations each id in SOURCE, and again as the view's sheets draw it alone to
 * RESULT. */
void pass_annotations(struct run *run);
