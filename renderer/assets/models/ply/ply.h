/* PLY meshes and point clouds. assimp drops the colours of faces and cannot tell a truncated file,
 * and the walk that finds the truncation is most of a reader. */
#pragma once

#include "renderer/assets/models/format.h"

extern const struct model_format ply_format;
