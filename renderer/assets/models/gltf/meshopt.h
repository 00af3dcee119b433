/* EXT_meshopt_compression. */
#pragma once

#include "renderer/assets/models/gltf/document.h"

/* Decodes a view of `size` bytes into the scratch arena. */
const uint8_t *gltf_meshopt_decode(struct gltf *gltf, const struct item *view, size_t size,
                                   const struct item *extension);
