#pragma once

#include "renderer/passes/run.h"

/* See plan/inspection.h. It looks at `meshes`. */
void pass_inspect(struct run *run);
