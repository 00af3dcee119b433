/* Cameras and KHR_lights_punctual. */
#pragma once

#include "renderer/assets/models/gltf/document.h"

/* What a node's fields name, in the model's arena, or NULL. */
const struct model_camera *gltf_node_camera(struct gltf *gltf, const struct item *node);
const struct job_light *gltf_node_light(struct gltf *gltf, const struct item *node);
