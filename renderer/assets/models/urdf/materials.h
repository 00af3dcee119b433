/* A URDF's materials. */
#pragma once

#include "renderer/assets/models/urdf/robot.h"

struct paint {
    const char *name;
    struct material of_meshes;
    /* Without back faces, so that a camera's frame may lie inside its housing. */
    struct material of_shapes;
};

/* What a <visual> without a material gets, in the model's arena. */
const struct paint *urdf_plain_paint(struct loader *loader);

/* Notes the materials that have names: the robot's own, and then those defined in a <visual>. */
void urdf_list_materials(struct robot *robot);

/* The one that a <visual> defines or names, in the model's arena; NULL if there is none. */
const struct paint *urdf_paint(struct robot *robot, const struct element *visual);
