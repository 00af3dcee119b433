/* Meshes: each primitive is measured from its accessors, and later decoded and built. */
#pragma once

#include "renderer/assets/models/gltf/document.h"

struct gltf_mesh {
    const char *name;
    size_t first, count; /* of the model's meshes */
    double vertices, deformed_bytes;
    size_t target_count;
    const double *weights;
    struct gltf_primitive *primitives;
};

/* Every mesh is measured before any is decoded, so that limits refuse at once. */
const struct gltf_mesh *gltf_measure_mesh(struct gltf *gltf, int index);
bool gltf_build_meshes(struct gltf *gltf);
