#include "renderer/rendered_frame.h"

#include "base/memory.h"
#include "renderer/encode/encode.h"
#include "renderer/gl/readback.h"
#include "renderer/plan/plan.h"

#include <stdlib.h>

struct rendered_frame {
    cJSON *camera, *stats;
    struct string_set warnings;
    bool finished;
    size_t output_count;
    struct {
        struct raster raster;
        struct encoding *encoding;
    } outputs[];
};

struct rendered_frame *rendered_frame_start(struct task_pool *pool, const struct plan *plan,
                                            const struct raster *rasters, cJSON *camera,
                                            cJSON *stats, const struct string_set *warnings)
{
    const struct job *job = plan->given.job;
    struct rendered_frame *rendered =
        memory_zeroed(1, sizeof *rendered + job->output_count * sizeof rendered->outputs[0]);
    rendered->output_count = job->output_count;
    for (size_t i = 0; i < job->output_count; i++) {
        struct encode_request request = {.output = job->outputs[i],
                                         .width = job->width,
                                         .height = job->height,
                                         .pixels = rasters[i].pixels,
                                         .keep_alpha =
                                             plan->given.setting->background.value[3] < 1 &&
                                             !request_shows_sky(&plan->given),
                                         .compression = job->settings.compression};
        rendered->outputs[i].raster = rasters[i];
        rendered->outputs[i].encoding = encoding_start(pool, &request);
    }
    rendered->camera = camera;
    rendered->stats = stats;
    for (size_t i = 0; i < warnings->count; i++)
        string_set_add(&rendered->warnings, warnings->items[i]);
    return rendered;
}

struct bytes rendered_frame_output(struct rendered_frame *frame, size_t output)
{
    return encoding_wait(frame->outputs[output].encoding).file;
}

const cJSON *rendered_frame_camera(const struct rendered_frame *frame)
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
    cJSON_Delete(frame->camera);
    cJSON_Delete(frame->stats);
    string_set_release(&frame->warnings);
    free(frame);
}
