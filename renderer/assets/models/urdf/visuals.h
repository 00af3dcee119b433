/* What a URDF's links show: shapes, and meshes from other files. */
#pragma once

#include "renderer/assets/models/urdf/robot.h"

/* Adds a node below its link for each mesh of each <visual>, and gives the model its meshes. */
bool urdf_read_visuals(struct robot *robot);
