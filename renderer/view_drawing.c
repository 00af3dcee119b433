#include "renderer/view_drawing.h"

#include "base/memory.h"
#include "renderer/passes/annotation_list.h"
#include "renderer/passes/lens_flow.h"
#include "renderer/passes/lens_gather.h"
#include "renderer/plan/describe.h"
#include "renderer/plan/lens_requests.h"
#include "renderer/plan/planner.h"

#include <stdlib.h>

static bool draw_pinhole(struct view_drawing *drawing, const struct plan_request *request,
                         const struct execution *execution, struct error *err)
{
    struct plan plan = {0};
    stopwatch_switch(execution->stopwatch, execution->gl, "scene");
    bool ok =
        plan_frame(&plan, request, execution->warnings, err) && plan_execute(&plan, execution, err);
    drawing->shows_something |= plan.survey.draw_count > 0;
    drawing->lobes |= plan.survey.lobes;
    if (ok && drawing->stats)
        plan_add_stats(&plan, drawing->stats);
    plan_release(&plan);
    return ok;
}

static void gather_output(const struct view_drawing *drawing, const struct lens_request *part,
                          size_t output, struct raster drawn)
{
    const struct job_output *wanted = &part->request.job->outputs[output];
    struct raster *image = &drawing->execution.outputs[part->places[output]];
    if (wanted->channel == CHANNEL_ANNOTATIONS)
        return;
    if (!image->pixels)
        image->pixels = memory_zeroed((size_t)part->map->width * part->map->height,
                                      raster_pixel_bytes(channel_raster_type(wanted->channel)));
    if (drawn.lent) /* the device may still be writing it */
        glFinish();
    if (wanted->channel == CHANNEL_FLOW)
        lens_flow_gather(drawing->request, part->map, part->part, drawn.pixels, image->pixels);
    else
        lens_gather(&(struct lens_gathering){part->map, part->part, wanted, part->filters,
                                             drawn.pixels, image->pixels},
                    drawing->request->pool);
}

static bool draw_part(struct view_drawing *drawing, const struct lens_request *part,
                      struct error *err)
{
    size_t count = part->request.job->output_count;
    struct execution execution = drawing->execution;
    execution.outputs = memory_zeroed(count, sizeof *execution.outputs);
    bool ok = draw_pinhole(drawing, &part->request, &execution, err);
    stopwatch_switch(execution.stopwatch, execution.gl, "lens");
    for (size_t i = 0; i < count; i++) {
        if (ok)
            gather_output(drawing, part, i, execution.outputs[i]);
        raster_release(execution.outputs[i]);
    }
    free(execution.outputs);
    return ok;
}

static bool draw_parts(struct view_drawing *drawing, struct error *err)
{
    struct arena arena = {0};
    stopwatch_switch(drawing->execution.stopwatch, drawing->execution.gl, "lens");
    const struct lens_request *part =
        lens_requests(drawing->request, drawing->library, &arena, err);
    bool ok = part;
    for (; ok && part; part = part->next)
        ok = draw_part(drawing, part, err);
    arena_release(&arena);
    return ok;
}

static void finish_output(const struct view_drawing *drawing, size_t output)
{
    const struct plan_request *request = drawing->request;
    enum channel channel = request->job->outputs[output].channel;
    struct raster *raster = &drawing->execution.outputs[output];
    if (channel == CHANNEL_ANNOTATIONS) {
        stopwatch_switch(drawing->execution.stopwatch, drawing->execution.gl, "annotations");
        raster->pixels = annotations_print(drawing->execution.annotations, request);
    } else if (channel == CHANNEL_FLOW && request->lens_flow && !request->view->distortion) {
        struct raster drawn = *raster;
        if (drawn.lent)
            glFinish();
        *raster = (struct raster){.pixels = lens_flow_of_pinhole(request, drawn.pixels)};
        raster_release(drawn);
    }
}

bool view_draw(struct view_drawing *drawing, struct error *err)
{
    const struct plan_request *request = drawing->request;
    struct execution *execution = &drawing->execution;
    execution->annotations = request->needs.annotations ? annotations_create(request) : NULL;
    bool ok = request->view->distortion ? draw_parts(drawing, err)
                                        : draw_pinhole(drawing, request, execution, err);
    for (size_t i = 0; ok && i < request->job->output_count; i++)
        finish_output(drawing, i);
    annotations_destroy(execution->annotations);
    execution->annotations = NULL;
    return ok;
}

cJSON *view_describe_plan(const struct plan_request *request, struct library *library,
                          struct error *err)
{
    struct arena arena = {0};
    if (request->view->distortion) {
        const struct lens_request *first = lens_requests(request, library, &arena, err);
        request = first ? &first->request : NULL;
    }
    struct plan plan = {0};
    bool ok = request && plan_frame(&plan, request, library->warnings, err);
    cJSON *described = ok ? plan_describe(&plan) : NULL;
    plan_release(&plan);
    arena_release(&arena);
    return described;
}
