/* The glTF 2.0 reader. */
#pragma once

#include "renderer/assets/models/format.h"

extern const struct model_format gltf_format, glb_format;
