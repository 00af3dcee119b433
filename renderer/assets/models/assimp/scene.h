/* The node tree from assimp's, in metres with Y up. */
#pragma once

#include "renderer/assets/models/assimp/conversion.h"

bool import_convert(struct import *import);
