/* The formats that assimp reads for us. */
#pragma once

#include "renderer/assets/models/format.h"

extern const struct model_format obj_format, stl_format, fbx_format, collada_format;
