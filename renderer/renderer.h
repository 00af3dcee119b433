/* The renderer as a library: a job in, encoded images out. It runs in a worker process.
 * render_job.h and rendered_frame.h are the rest of its interface.
 *
 * One thread, the one that created the renderer, calls the renderer_* and render_job_* functions.
 * It may give the device several frames before it collects the first. A collected frame is encoded
 * on the renderer's own threads, and any one thread may use it, even after the job is closed. */
#pragma once

#include "protocol/device_report.h"
#include "protocol/job.h"
#include "renderer/assets/files.h"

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
    bool software, tuned_for_cpu;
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
