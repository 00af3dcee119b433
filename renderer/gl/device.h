/* A GLES 3.1 context with no display and no surface, current on the thread that opened it. */
#pragma once

#include "base/error.h"
#include "protocol/device_report.h"
#include "renderer/plan/abilities.h"

#include <EGL/egl.h>

struct device {
    EGLDisplay display;
    EGLContext context;
    int index;
    struct gpu_survey gpus;
    struct abilities can;
};

/* `choice` is as in struct renderer_options. `threads` is for a software rasteriser. */
bool device_open(struct device *device, int choice, unsigned threads, struct error *err);

/* Accepts a zeroed device. */
void device_close(struct device *device);
