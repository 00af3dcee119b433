/* Brings a target's pixels to the encoder. A GPU writes them straight into memory that stays
 * mapped, which spares the drawing thread a copy that takes longer than the frame. */
#pragma once

#include "renderer/gl/target.h"

#include <stdatomic.h>

struct raster {
    void *pixels;
    atomic_bool *lent; /* of the mapped buffer that holds them; NULL if they are on the heap */
};

/* The pixels of target_read. */
struct raster readback_take(struct gl *gl, const struct target *target);

/* Any thread, before the context closes. Accepts a zeroed raster. */
void raster_release(struct raster raster);

void readback_release(struct gl *gl);
