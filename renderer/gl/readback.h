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

/* The same without waiting for the device: they are there once a later fence has passed. */
struct raster readback_start(struct gl *gl, const struct target *target);

/* Sends the device all commands so far, and marks their end. */
GLsync readback_fence(void);
bool readback_has_passed(GLsync fence);
/* Deletes the fence. Returns false if the device has failed. */
bool readback_wait(GLsync fence);

/* Any thread, before the context closes. Accepts a zeroed raster. */
void raster_release(struct raster raster);

void readback_release(struct gl *gl);
