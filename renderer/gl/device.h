/* A GLES 3.1 context with no display and no surface, current on the thread that opened it. */
#pragma once

#include "base/error.h"
#include "protocol/device_report.h"

#include <EGL/egl.h>

struct device {
    EGLDisplay display;
    EGLContext context;
    int index;
    struct gpu_survey gpus;
    bool software;
    bool tuned_for_cpu; /* where two ways give the same picture, which one is taken */

    bool clip_control; /* without it, shaders write depth: see shaders/material/fragment_depth.glsl
                        */
    bool float_blend, float_filter, timer_queries, depth_reading, buffer_storage;
    bool multisampling; /* four samples of every G-buffer format, shaded one by one if asked */
    int max_side, max_targets, max_layers;
};

/* `choice` is as in struct renderer_options. `threads` is for a software rasteriser. */
bool device_open(struct device *device, int choice, unsigned threads, struct error *err);

/* Accepts a zeroed device. */
void device_close(struct device *device);
