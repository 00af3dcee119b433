/* A frame that has left the device, while its outputs are encoded. */
#pragma once

#include "base/buffer.h"
#include "base/string_set.h"

#include <cjson/cJSON.h>

struct plan;
struct raster;
struct task_pool;

/* For the renderer itself. Takes over `rasters`' pixels and `stats`, and starts to encode. */
struct rendered_frame *rendered_frame_start(struct task_pool *pool, const struct plan *plan,
                                            const struct raster *rasters, cJSON *camera,
                                            cJSON *stats, const struct string_set *warnings);

/* Waits for job->outputs[output] and returns its file, which lives as long as the frame. */
struct bytes rendered_frame_output(struct rendered_frame *frame, size_t output);

/* The camera that was used, as a job's `camera`. It lives as long as the frame. */
const cJSON *rendered_frame_camera(const struct rendered_frame *frame);

/* These two wait for every output, and live as long as the frame. The warnings include those of
 * the job so far. In the stats, each number under "stage_ms" adds up over a job's frames, and the
 * other members describe the frame. */
const struct string_set *rendered_frame_warnings(struct rendered_frame *frame);
const cJSON *rendered_frame_stats(struct rendered_frame *frame);

/* Waits for the encoder. Accepts NULL. */
void rendered_frame_destroy(struct rendered_frame *frame);
