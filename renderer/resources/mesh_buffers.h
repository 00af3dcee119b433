/* A geometry's copy on the device, which is made when it is first drawn. */
#pragma once

#include "renderer/scene/geometry.h"

/* An instance is so many vec4s: GLES promises 16 locations in all. */
enum { INSTANCE_VECTORS = 9, INSTANCE_BYTES = INSTANCE_VECTORS * 4 * sizeof(float) };

/* Zeroed: one draw, by a shader that takes no instance. */
struct instance_range {
    unsigned buffer;
    size_t first, count;
};

/* Attribute i is at location i. The positions of `previous`, which has as many vertices or is
 * NULL, are at location ATTRIBUTE_COUNT, and the instance follows. */
void geometry_draw(struct geometry *geometry, struct geometry *previous, struct index_run run,
                   struct instance_range instances);
