/* The node tree: put in order, parents first and the shown scene before the rest, then read. */
#pragma once

#include "renderer/assets/models/gltf/document.h"

/* Also measures their meshes. */
bool gltf_read_nodes(struct gltf *gltf);
