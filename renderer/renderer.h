/* The renderer as a library: a job in, encoded images out. It runs in a worker process.
 *
 * One thread, the one that created the renderer, calls the renderer_* and render_job_* functions.
 * A rendered frame is then encoded on the renderer's own threads while the next one is drawn, and
 * any one thread may call the rendered_frame_* functions, even after the job is closed. */
#pragma once

#include "protocol/device_report.h"
#include "protocol/job.h"
#include "renderer/assets/files.h"

#include <cjson/cJSON.h>

struct renderer_options {
    int device;         /* an index into EGL's devices, or one of DEVICE_* */
    unsigned threads;   /* this process's share of the cores */
    size_t cache_bytes; /* for what no open job is using */
    struct limits limits;
    struct file_locations files;
};

struct renderer_info {
    const char *name; /* GL_RENDERER */
    const char *version;
    bool software;
    int device;
    const struct gpu_survey *gpus;
};

/* Call it before the process starts other threads: it sets variables for the driver.
 * Fails with ERROR_UNSUPPORTED, saying what was tried, if there is no usable device. */
struct renderer *renderer_create(const struct renderer_options *options, struct error *err);

/* Every job must be closed and every frame destroyed. Accepts NULL. */
void renderer_destroy(struct renderer *renderer);

struct renderer_info renderer_info(const struct renderer *renderer);
struct cache_counters renderer_cache_counters(const struct renderer *renderer);

/* Whose job the next calls are for. Owners share nothing in the cache, where a hit would tell one
 * of them what another has rendered. */
void renderer_set_owner(struct renderer *renderer, uint64_t owner);

/* Loads everything that the job's frames need; `job` must outlive the result. Several jobs may be
 * open at once. Returns NULL on failure; for ERROR_MISSING_FILES it fills `missing_files`. */
struct render_job *render_job_open(struct renderer *renderer, const struct job *job,
                                   struct string_set *missing_files, struct error *err);

size_t render_job_frame_count(const struct render_job *render_job);

/* Renders one frame and starts to encode it. A frame depends on the job and `index` alone, so
 * another process can carry on a sequence. Returns NULL on failure; after ERROR_WORKER_FAILED the
 * GL context is not to be trusted, and the process should be replaced. */
struct rendered_frame *render_job_render(struct render_job *render_job, size_t index,
                                         struct error *err);

/* The `objects` of the `done` reply. The caller owns the result. */
cJSON *render_job_describe_objects(const struct render_job *render_job);

/* The `objects` of the frame that was just rendered: all in frame 0, and later those that differ
 * from it. NULL if the job has one frame. The caller owns the result. */
cJSON *render_job_describe_frame_objects(struct render_job *render_job, size_t index);

/* Accepts NULL. */
void render_job_close(struct render_job *render_job);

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
