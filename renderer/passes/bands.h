#pragma once

#include "renderer/passes/run.h"

/* Copies the rows of the step's band. Of SOURCE and RESULT, one is the whole image's. */
void pass_copy_rows(struct run *run);
