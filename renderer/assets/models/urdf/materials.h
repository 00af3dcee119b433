/* A URDF's materials. */
#pragma once

#include "renderer/assets/models/urdf/robot.h"

/* Notes the materials that have names: the robot's own, and then those defined in a <visual>. */
void urdf_list_materials(struct robot *robot);

/* The one that a <visual> defines or names, in the model's arena; NULL if there is none. */
const struct material *urdf_material(struct robot *robot, const struct element *visual);
