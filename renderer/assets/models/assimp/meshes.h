/* Meshes from assimp's, which have been triangulated but may mix in lines and points. */
#pragma once

#include "renderer/assets/models/assimp/conversion.h"

void import_begin_meshes(struct import *import);
/* Makes up to three meshes, one for each topology, and returns how many. */
size_t import_mesh(struct import *import, const struct aiMesh *source, struct mesh *meshes,
                   struct primitive *primitives);

/* As valid text, and without the OBJ group that it may carry. Accepts NULL. */
const char *import_copy_name(const char *name, struct arena *arena);
