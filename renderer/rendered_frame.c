#include "renderer/rendered_frame.h"

#include "base/memory.h"
#include "renderer/encode/encode.h"
#include "renderer/passes/execute.h"

#include <stdlib.h>

struct rendered_frame {
    struct task_pool *pool;
    GLsync fence; /* NULL if the pixels are there already */
    struct stopwatch stopwatch;
    size_t index, frame_count, view_count;
    char **cameras; /* for each view */
    cJSON *stats;
    struct string_set warnings;
    bool finished;
    size_t output_count; /* of all views */
    struct {
        struct raster raster;
        struct encode_request request;
        struct encoding *encoding;
    } outputs[];
};

struct rendered_frame *rendered_frame_create(struct task_pool *pool, const struct job *job,
                                             size_t index, size_t frame_count)
{
    struct rendered_frame *frame =
        memory_zeroed(1, sizeof *frame + job_image_count(job) * sizeof frame->outputs[0]);
    frame->pool = pool;
    frame->index = index;
    frame->frame_count = frame_count;
    frame->cameras = memory_zeroed(job_view_count(job), sizeof *frame->cameras);
    return frame;
}

void rendered_frame_add_view(struct rendered_frame *frame, const struct plan_request *drawn,
                             const struct raster *outputs, const char *camera)
{
    const struct job *job = drawn->job;
    bool transparent = drawn->setting->background.value[3] < 1 && !request_shows_sky(drawn);
    frame->cameras[frame->view_count++] = memory_printf("%s", camera);
    for (size_t i = 0; i < job->output_count; i++) {
        frame->outputs[frame->output_count].raster = outputs[i];
        frame->outputs[frame->output_count++].request = (struct encode_request){
            .output = job->outputs[i],
            .width = job->width,
            .height = job->height,
            .pixels = outputs[i].pixels,
            /* All frames of a stack have one shape. */
            .keep_alpha = job->outputs[i].stack ? job->has_transparent_frame : transparent,
            .compression = job->settings.compression,
            .frame = frame->index,
            .frame_count = frame->frame_count};
    }
}

void rendered_frame_submit(struct rendered_frame *frame, bool fenced,
                           const struct stopwatch *stopwatch, cJSON *stats,
                           const struct string_set *warnings)
{
    frame->fence = fenced ? readback_fence() : NULL;
    frame->stopwatch = *stopwatch;
    frame->stats = stats;
    for (size_t i = 0; i < warnings->count; i++)
        string_set_add(&frame->warnings, warnings->items[i]);
}

bool rendered_frame_is_drawn(const struct rendered_frame *frame)
{
    return !frame->fence || readback_has_passed(frame->fence);
}

bool rendered_frame_collect(struct rendered_frame *frame, struct error *err)
{
    bool ok = !frame->fence || readback_wait(frame->fence);
    for (size_t i = 0; ok && i < frame->output_count; i++)
        frame->outputs[i].encoding = encoding_start(frame->pool, &frame->outputs[i].request);
    stopwatch_report(&frame->stopwatch, cJSON_GetObjectItemCaseSensitive(frame->stats, "stage_ms"));
    return ok || FAIL(err, ERROR_WORKER_FAILED, "the device did not finish the frame");
}

struct bytes rendered_frame_output(struct rendered_frame *frame, size_t image)
{
    return encoding_wait(frame->outputs[image].encoding).file;
}

const char *rendered_frame_camera(const struct rendered_frame *frame, size_t view)
{
    return frame->cameras[view];
}

static void finish(struct rendered_frame *frame)
{
    if (frame->finished)
        return;
    double milliseconds = 0;
    for (size_t i = 0; i < frame->output_count; i++) {
        struct encoded encoded = encoding_wait(frame->outputs[i].encoding);
        milliseconds = fmax(milliseconds, encoded.milliseconds);
        if (encoded.warning)
            warnings_add(&frame->warnings, "%s", encoded.warning);
    }
    cJSON_AddNumberToObject(cJSON_GetObjectItemCaseSensitive(frame->stats, "stage_ms"), "encode",
                            milliseconds);
    frame->finished = true;
}

const struct string_set *rendered_frame_warnings(struct rendered_frame *frame)
{
    finish(frame);
    return &frame->warnings;
}

const cJSON *rendered_frame_stats(struct rendered_frame *frame)
{
    finish(frame);
    return frame->stats;
}

void rendered_frame_destroy(struct rendered_frame *frame)
{
    if (!frame)
        return;
    for (size_t i = 0; i < frame->output_count; i++) {
        encoding_destroy(frame->outputs[i].encoding);
        raster_release(frame->outputs[i].raster);
    }
    for (size_t i = 0; i < frame->view_count; i++)
        free(frame->cameras[i]);
    free(frame->cameras);
    cJSON_Delete(frame->stats);
    string_set_release(&frame->warnings);
    free(frame);
}
