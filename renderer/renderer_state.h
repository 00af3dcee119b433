/* What the files that implement renderer.h share. */
#pragma once

#include "renderer/passes/frame.h"
#include "renderer/renderer.h"

struct renderer {
    struct renderer_options options;
    struct gl gl;
    struct task_pool *pool;
    struct cache cache;
    struct shadow_maps shadow_maps;
};

/* Takes over the frame's rasters and `stats`, and starts to encode. */
struct rendered_frame *rendered_frame_start(struct task_pool *pool, const struct frame *frame,
                                            enum camera_axes axes, cJSON *stats);
