/* URDF, the robot description of ROS: links, the joints between them, and what they look like. */
#pragma once

#include "renderer/assets/models/format.h"

extern const struct model_format urdf_format;
