/* A URDF's links and joints. */
#pragma once

#include "renderer/assets/models/urdf/robot.h"

/* Gives the robot a node for each link, and the model its joints. */
bool urdf_read_tree(struct robot *robot);
