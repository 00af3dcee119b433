/* A geometry's copy on the device, which is made when it is first drawn. */
#pragma once

#include "renderer/scene/geometry.h"

/* Attribute i is at location i. The positions of `previous`, which has as many vertices or is
 * NULL, are at location ATTRIBUTE_COUNT. */
void geometry_draw(struct geometry *geometry, struct geometry *previous, struct index_run run);
