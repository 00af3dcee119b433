/* A frame that was given to the device, until its outputs are encoded. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/string_set.h"

#include <cjson/cJSON.h>

struct execution;
struct plan;
struct task_pool;

struct frame_facts {
    size_t index, frame_count;
    const char *camera; /* as JSON */
    cJSON *stats;
};

/* For the renderer itself, after plan_execute. Takes over the outputs' pixels, the stopwatch's laps
 * and `stats`. */
struct rendered_frame *rendered_frame_create(struct task_pool *pool, const struct plan *plan,
                                             const struct execution *execution,
                                             struct frame_facts facts);

/* These two are for the renderer's thread, while the job is open. The first tells whether the
 * second would return at once. That waits for the device and starts to encode, and must come before
 * any of the functions below; if it fails, the frame can only be destroyed. */
bool rendered_frame_is_drawn(const struct rendered_frame *frame);
bool rendered_frame_collect(struct rendered_frame *frame, struct error *err);

/* Waits for job->outputs[output] and returns its file, which lives as long as the frame. */
struct bytes rendered_frame_output(struct rendered_frame *frame, size_t output);

/* The camera that was used, as the JSON of a job's `camera`. It lives as long as the frame. */
const char *rendered_frame_camera(const struct rendered_frame *frame);

/* These two wait for every output, and live as long as the frame. The warnings include those of
 * the job so far. In the stats, each number under "stage_ms" adds up over a job's frames, and the
 * last frame has other members, which describe it. */
const struct string_set *rendered_frame_warnings(struct rendered_frame *frame);
const cJSON *rendered_frame_stats(struct rendered_frame *frame);

/* Waits for the encoder. Accepts NULL. */
void rendered_frame_destroy(struct rendered_frame *frame);
