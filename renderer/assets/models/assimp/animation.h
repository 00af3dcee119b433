/* Skins and node animation from assimp's, which refer to nodes by name. */
#pragma once

#include "renderer/assets/models/assimp/conversion.h"

/* Both need the nodes' names. */
void import_skin(struct import *import, const struct aiMesh *mesh, size_t node, struct skin *skin);
void import_animations(struct import *import);
