/* How the front names a device, and what a worker reports of its own. */
#pragma once

#include <stdint.h>

enum {
    DEVICE_AUTO = -1, /* the first GPU that works, else the CPU */
    DEVICE_CPU = -2,
    DEVICE_SURVEY = -3, /* like DEVICE_AUTO, but it tries the remaining GPUs too */
};

enum { MOST_GPUS = 32 };

struct unusable_gpu {
    int device;
    char name[128], cause[384];
};

/* The GPUs that were tried, each card once, by their indices among EGL's devices. */
struct gpu_survey {
    int usable[MOST_GPUS];
    struct unusable_gpu unusable[MOST_GPUS];
    unsigned usable_count, unusable_count;
};

struct cache_counters {
    uint64_t hits, misses, evictions, bytes;
};
