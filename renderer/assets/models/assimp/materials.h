/* Metallic-roughness materials from assimp's, which are mostly Phong. */
#pragma once

#include "renderer/assets/models/assimp/conversion.h"

void import_begin_materials(struct import *import);
const struct material *import_material(struct import *import, const struct aiMesh *mesh,
                                       bool coloured);
