/* What a device can do. gl/probe.c finds it out. */
#pragma once

#include <stdbool.h>

struct abilities {
    bool software;
    bool tuned_for_cpu; /* where two ways give the same picture, which one is taken */

    bool clip_control; /* without it, shaders write depth: see shaders/material/fragment_depth.glsl
                        */
    bool float_blend, float_filter, timer_queries, depth_reading, buffer_storage;
    bool multisampling; /* four samples of every G-buffer format, which a shader can tell apart */
    int max_side, max_targets, max_samplers;
    int band_rows; /* for tests: if positive, even a small frame is drawn in bands of so many */
};
