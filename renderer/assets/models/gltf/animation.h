/* Skins and animations. */
#pragma once

#include "renderer/assets/models/gltf/document.h"

/* Both need the nodes, and skins need the built meshes. */
bool gltf_read_skins(struct gltf *gltf);
bool gltf_read_animations(struct gltf *gltf);
