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

/* The same with other indices than the mesh's own. They pass through the buffer `stream`. */
void geometry_draw_indices(struct geometry *geometry, struct geometry *previous, uint32_t stream,
                           const uint32_t *indices, size_t count, struct instance_range instances);
