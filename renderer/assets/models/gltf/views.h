/* Views into buffers, which may be compressed. */
#pragma once

#include "renderer/assets/models/gltf/document.h"

struct gltf_view {
    struct item item;
    size_t size, stride; /* the stride is 0 if the elements are packed */
    const uint8_t *data; /* use gltf_view_data, which decompresses */
    struct bytes kept;   /* a copy in the model, if it is an image */
};

/* The view that `item`'s bufferView names, or NULL if it has none. */
struct gltf_view *gltf_view(struct gltf *gltf, const struct item *item);
const uint8_t *gltf_view_data(struct gltf *gltf, struct gltf_view *view);
