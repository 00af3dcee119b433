#include "renderer/rendered_frame.h"

#include "base/memory.h"
#include "renderer/encode/encode.h"
#include "renderer/passes/execute.h"

#include <stdlib.h>

struct rendered_frame {
    struct task_pool *pool;
    GLsync fence; /* NULL if the pixels are there already */
    struct stopwatch stopwatch;
    char *camera;
    cJSON *stats;
    struct string_set warnings;
    bool finished;
    size_t output_count;
    struct {
        struct raster raster;
        struct encode_request request;
        struct encoding *encoding;
    } outputs[];
};

struct rendered_frame *rendered_frame_create(struct task_pool *pool, const struct plan *plan,
                                             const struct execution *execution,
                                             struct frame_facts facts)
{
    const struct job *job = plan->given.job;
    bool transparent =
        plan->given.setting->background.value[3] < 1 && !request_shows_sky(&plan->given);
    struct rendered_frame *frame =
        memory_zeroed(1, sizeof *frame + job->output_count * sizeof frame->outputs[0]);
    frame->pool = pool;
    frame->fence = execution->gl->device.can.tuned_for_cpu ? NULL : readback_fence();
    frame->stopwatch = *execution->stopwatch;
    frame->camera = memory_printf("%s", facts.camera);
    frame->stats = facts.stats;
    frame->output_count = job->output_count;
    for (size_t i = 0; i < job->output_count; i++) {
        frame->outputs[i].raster = execution->outputs[i];
        frame->outputs[i].request = (struct encode_request){
            .output = job->outputs[i],
            .width = job->width,
            .height = job->height,
            .pixels = execution->outputs[i].pixels,
            /* All frames of a stack have one shape. */
            .keep_alpha = job->outputs[i].stack ? job->has_transparent_frame : transparent,
            .compression = job->settings.compression,
            .frame = facts.index,
            .frame_count = facts.frame_count};
    }
    for (size_t i = 0; i < execution->warnings->count; i++)
        string_set_add(&frame->warnings, execution->warnings->items[i]);
    return frame;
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

struct bytes rendered_frame_output(struct rendered_frame *frame, size_t output)
{
    return encoding_wait(frame->outputs[output].encoding).file;
}

const char *rendered_frame_camera(const struct rendered_frame *frame)
{
    return frame->camera;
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
    free(frame->camera);
    cJSON_Delete(frame->stats);
    string_set_release(&frame->warnings);
    free(frame);
}
