/* Pixels that were read back, to the bytes of an output's file. No GL. The bytes depend on the
 * pixels alone, never on the number of threads. */
#pragma once

#include "base/tasks.h"
#include "renderer/encode/request.h"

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
