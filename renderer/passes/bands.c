/* A very large frame is drawn in bands of rows, so that its targets stay small. */
#include "renderer/passes/frame.h"

#include "base/memory.h"
#include "renderer/encode/encode.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WHOLE_PIXELS = 4096 * 4096, BAND_ROWS = 512 };

static void collect_band(struct frame *whole, struct frame *band, int top)
{
    const struct job *job = whole->job;
    for (size_t i = 0; i < job->output_count && band->rasters[i].pixels; i++) {
        size_t row_bytes =
            raster_pixel_bytes(channel_raster_type(job->outputs[i].channel)) * job->width;
        if (!whole->rasters[i].pixels)
            whole->rasters[i].pixels = memory_resize(NULL, job->height, row_bytes);
        memcpy((char *)whole->rasters[i].pixels + top * row_bytes, band->rasters[i].pixels,
               band->view->height * row_bytes);
        raster_release(band->rasters[i]);
    }
    free(band->rasters);
    whole->gbuffer_bytes =
        band->gbuffer_bytes > whole->gbuffer_bytes ? band->gbuffer_bytes : whole->gbuffer_bytes;
    whole->shadow_maps_drawn += band->shadow_maps_drawn;
    whole->used_volumes |= band->used_volumes;
}

static bool render_bands(struct frame *frame, struct error *err)
{
    const struct job *job = frame->job;
    /* SSAO and post effects reach across any distance, so they need the frame in one piece. */
    if ((size_t)job->width * job->height <= MOST_WHOLE_PIXELS || frame->needs.ssao ||
        job->post_count)
        return frame_render_view(frame, err);

    const struct frame given = *frame;
    bool ok = true;
    for (int top = 0; ok && top < job->height; top += BAND_ROWS) {
        struct view view = *frame->view;
        view.cy -= top;
        view.height = job->height - top < BAND_ROWS ? job->height - top : BAND_ROWS;
        struct frame band = given;
        band.view = &view;
        band.rasters = memory_zeroed(job->output_count, sizeof(struct raster));
        ok = frame_render_view(&band, err);
        collect_band(frame, &band, top);
    }
    return ok;
}

bool frame_render(struct frame *frame, struct error *err)
{
    int max_side = frame->gl->device.max_side;
    if (frame->view->width > max_side || frame->view->height > max_side)
        return FAIL(err, ERROR_LIMIT, "the device draws images of at most %d pixels a side",
                    max_side);
    struct arena arena = {0};
    frame->whole_view = frame->view;
    frame_survey(frame, &arena);
    bool ok = render_bands(frame, err);
    arena_release(&arena);
    return ok;
}
