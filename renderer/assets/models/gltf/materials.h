/* Materials, their textures and the images behind those. */
#pragma once

#include "renderer/assets/models/gltf/document.h"

struct gltf_material {
    struct material material;
    int uv_sources[2]; /* the n of the TEXCOORD_n that its maps need in each set, or GLTF_NONE */
};

/* The material that `item` names, or the default one. Never NULL. */
const struct gltf_material *gltf_material(struct gltf *gltf, const struct item *item);

/* Whether a row of the material table is read from it. */
bool gltf_is_material_extension(const char *extension);
