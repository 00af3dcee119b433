/* An open job: its assets, and the way from a frame's number to its rendered outputs. */
#pragma once

#include "renderer/rendered_frame.h"
#include "renderer/renderer.h"

/* For the job's frames from `first_frame` on; `job` must outlive the result. Several jobs may be
 * open at once. */
struct render_job *render_job_create(struct renderer *renderer, const struct job *job,
                                     size_t first_frame);

/* Finds the frames' files. It pauses in a long list, so call it until the job is open. After a
 * failure the job can only be closed; for ERROR_MISSING_FILES it fills `missing_files`. */
bool render_job_open(struct render_job *render_job, struct string_set *missing_files,
                     struct error *err);
bool render_job_is_open(const struct render_job *render_job);

/* How many frames the job gives. With `only_frame` that is fewer than its sequence has, and each
 * `index` below is a place in the sequence. */
size_t render_job_frame_count(const struct render_job *render_job);
size_t render_job_place_in_sequence(const struct render_job *render_job, size_t frame);

/* Gives one frame to the device. A frame depends on the job and `index` alone, so
 * another process can carry on a sequence. Returns NULL on failure; after ERROR_WORKER_FAILED the
 * GL context is not to be trusted, and the process should be replaced. */
struct rendered_frame *render_job_render(struct render_job *render_job, size_t index,
                                         struct error *err);

/* How render_job_render would draw that frame's first view, or NULL. The caller owns the result. */
cJSON *render_job_describe_plan(struct render_job *render_job, size_t index, struct error *err);

/* What made that pixel, which must be in the view, or NULL. The job's one output must be
 * `radiance`. The caller owns the result. */
cJSON *render_job_describe_pixel(struct render_job *render_job, size_t index, size_t view, int x,
                                 int y, struct error *err);

/* What its first model holds, or NULL. The caller owns the result. Fails like render_job_open. */
cJSON *render_job_describe_model(struct render_job *render_job, struct string_set *missing_files,
                                 struct error *err);

/* That frame's objects, lights and models, or NULL. The caller owns the result. */
cJSON *render_job_describe_outline(struct render_job *render_job, size_t index, struct error *err);

/* What that frame draws under an id, or NULL. The caller owns the result. */
cJSON *render_job_describe_mesh(struct render_job *render_job, size_t index, uint64_t id,
                                struct error *err);

/* The `objects` of the `done` reply. The caller owns the result. */
cJSON *render_job_describe_objects(const struct render_job *render_job);

/* The `objects` of the frame that was just rendered, or of frame 0: all in that, and later those
 * that differ from it. NULL if the job has one frame. The caller owns the result. */
cJSON *render_job_describe_frame_objects(struct render_job *render_job, size_t index);

/* Accepts NULL. */
void render_job_close(struct render_job *render_job);
