/* Pixels that were read back, to the bytes of a PNG or .npy file. No GL. The bytes depend on the
 * pixels alone, never on the number of threads. */
#pragma once

#include "base/tasks.h"
#include "protocol/job.h"

/* How the renderer hands over a channel. Row 0 is the top, and rows have no padding. */
enum raster_type {
    RASTER_BYTES,  /* 4 bytes: color (straight alpha) and target0 to target2 */
    RASTER_WHOLE,  /* 2 uint16: id and light_count use the first, label the second */
    RASTER_SCALAR, /* 1 float: 0 where there is no surface */
    RASTER_VECTOR, /* 4 floats: the value, and last 1 on a surface or 0 elsewhere */
};

enum raster_type channel_raster_type(enum channel channel);
size_t raster_pixel_bytes(enum raster_type type);

struct encode_request {
    struct job_output output; /* copied, with its name */
    int width, height;
    const void *pixels; /* must stay until the encoding is destroyed */
    bool keep_alpha;    /* for color: 4 components, else 3 */
    enum compression compression;
};

/* Starts on the pool and returns at once. One image is spread over all of the pool's threads. */
struct encoding *encoding_start(struct task_pool *pool, const struct encode_request *request);

struct encoded {
    struct bytes file;
    const char *warning; /* or NULL */
    double milliseconds; /* from the start to the last byte */
};

/* Any one thread, any number of times. The result lives as long as the encoding. */
struct encoded encoding_wait(struct encoding *encoding);

/* Waits first. Accepts NULL. */
void encoding_destroy(struct encoding *encoding);
