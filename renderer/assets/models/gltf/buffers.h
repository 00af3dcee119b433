/* Buffers, from the GLB chunk, data URIs and files. */
#pragma once

#include "renderer/assets/models/gltf/document.h"

bool gltf_load_buffers(struct gltf *gltf);
bool gltf_is_data_uri(const char *uri);
/* Returns what is wrong with it, or NULL. */
const char *gltf_decode_data_uri(struct gltf *gltf, const char *uri, struct arena *arena,
                                 struct bytes *content);
/* A URI with its percent-escapes decoded. */
const char *gltf_reference(const char *uri, struct arena *arena);
/* The bytes that `item`'s buffer, byteOffset and byteLength name. */
bool gltf_buffer_range(struct gltf *gltf, const struct item *item, struct bytes *range);
