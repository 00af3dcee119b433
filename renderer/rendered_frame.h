/* A frame that was given to the device, until its outputs are encoded. */
#pragma once

#include "protocol/job_views.h"

#include <cjson/cJSON.h>

struct plan_request;
struct raster;
struct stopwatch;
struct task_pool;

/* These three are for the renderer itself. A frame gets each of its views in order, and is then
 * submitted, which takes over the stopwatch's laps and `stats`. */
struct rendered_frame *rendered_frame_create(struct task_pool *pool, const struct job *job,
                                             size_t index, size_t frame_count);
/* Takes over the pixels of each output. `camera` is JSON. */
void rendered_frame_add_view(struct rendered_frame *frame, const struct plan_request *drawn,
                             const struct raster *outputs, const char *camera);
void rendered_frame_submit(struct rendered_frame *frame, bool fenced,
                           const struct stopwatch *stopwatch, cJSON *stats,
                           const struct string_set *warnings);

/* These two are for the renderer's thread, while the job is open. The first tells whether the
 * second would return at once. That waits for the device and starts to encode, and must come before
 * any of the functions below; if it fails, the frame can only be destroyed. */
bool rendered_frame_is_drawn(const struct rendered_frame *frame);
bool rendered_frame_collect(struct rendered_frame *frame, struct error *err);

/* Waits for an image, counted as in job_views.h. Its file lives as long as the frame. */
struct bytes rendered_frame_output(struct rendered_frame *frame, size_t image);

/* The camera that was used, as the JSON of a job's `camera`. It lives as long as the frame. */
const char *rendered_frame_camera(const struct rendered_frame *frame, size_t view);

/* These two wait for every output, and live as long as the frame. The warnings include those of
 * the job so far. In the stats, each number under "stage_ms" adds up over a job's frames, and the
 * last frame has other members, which describe it. */
const struct string_set *rendered_frame_warnings(struct rendered_frame *frame);
const cJSON *rendered_frame_stats(struct rendered_frame *frame);

/* Waits for the encoder. Accepts NULL. */
void rendered_frame_destroy(struct rendered_frame *frame);
