/* Stencil light volumes: each light's sphere marks the pixels whose surface is inside it, and only
 * those are shaded. Counting the faces behind the surface holds with the camera inside too. */
#pragma once

#include "renderer/passes/run.h"

void pass_volumes(struct run *run);
