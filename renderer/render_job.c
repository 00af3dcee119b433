#include "renderer/render_job.h"

#include "base/memory.h"
#include "protocol/job_frames.h"
#include "renderer/object_list.h"
#include "renderer/passes/execute.h"
#include "renderer/plan/describe.h"
#include "renderer/plan/planner.h"
#include "renderer/renderer_state.h"
#include "renderer/scene/sequence.h"

#include <stdlib.h>

struct render_job {
    struct renderer *renderer;
    const struct job *job;
    struct needs needs;
    struct string_set warnings;
    struct library library;
    struct sequence_state sequence;
    double subject_size;      /* of what the first frame shows, for SSAO */
    double load_milliseconds; /* until a frame has reported it */
    struct {
        struct view view;
        enum camera_axes axes;
        char *json;
    } last_camera;
};

static bool measure_subject(struct render_job *open, struct error *err)
{
    if (!open->needs.ssao || open->job->settings.ssao.radius.given)
        return true;
    const struct shot *first = sequence_shot(&open->sequence, 0, 0, err);
    if (!first)
        return false;
    struct box subject = scene_extent_in_view(&first->scene, &first->view).subject;
    if (box_is_empty(subject))
        subject = scene_extent(&first->scene, NULL).subject;
    open->subject_size = box_is_empty(subject) ? 1 : vec3_length(box_size(subject));
    return true;
}

struct render_job *render_job_open(struct renderer *renderer, const struct job *job,
                                   struct string_set *missing_files, struct error *err)
{
    double start = milliseconds_now();
    struct render_job *open = memory_zeroed(1, sizeof *open);
    open->renderer = renderer;
    open->job = job;
    open->needs = needs_of(job);
    open->library =
        (struct library){.uploader = &renderer->uploader,
                         .pool = renderer->pool,
                         .limits = &renderer->limits,
                         .files = files_create(job, &renderer->files, &renderer->limits),
                         .warnings = &open->warnings,
                         .hold = {.cache = &renderer->cache}};
    open->sequence = (struct sequence_state){
        .job = job, .library = &open->library, .coverage_only = !open->needs.materials};
    for (size_t i = 0; i < job->warnings.count; i++)
        warnings_add(&open->warnings, "%s", job->warnings.items[i]);

    if (!sequence_open(&open->sequence, err) || !measure_subject(open, err) ||
        !gl_check(&renderer->gl, err)) {
        if (err->code == ERROR_MISSING_FILES)
            files_check_complete(open->library.files, missing_files, err);
        render_job_close(open);
        return NULL;
    }
    open->load_milliseconds = milliseconds_now() - start;
    return open;
}

void render_job_close(struct render_job *render_job)
{
    if (!render_job)
        return;
    sequence_release(&render_job->sequence);
    library_release(&render_job->library);
    string_set_release(&render_job->warnings);
    free(render_job->last_camera.json);
    free(render_job);
}

size_t render_job_frame_count(const struct render_job *render_job)
{
    return render_job->sequence.frame_count;
}

cJSON *render_job_describe_objects(const struct render_job *render_job)
{
    const struct job_scene *scene = &render_job->job->scene;
    struct object_list list = {0};
    for (size_t i = 0; i < scene->object_count; i++)
        object_list_add(&list, &scene->objects[i], render_job->sequence.object_bounds[i], NULL);
    return object_list_finish(&list);
}

cJSON *render_job_describe_frame_objects(struct render_job *render_job, size_t index)
{
    struct sequence_state *sequence = &render_job->sequence;
    if (sequence->frame_count == 1)
        return NULL;
    const struct job_scene *setting = &sequence->shots[0].setting;
    struct object_list list = {0};
    bool *moved = sequence_moved_objects(sequence, index);
    for (size_t i = 0; i < setting->object_count; i++)
        if (index == 0 || moved[i])
            object_list_add(&list, &setting->objects[i],
                            (index ? sequence->latest_bounds.boxes : sequence->object_bounds)[i],
                            &i);
    free(moved);
    return object_list_finish(&list);
}

static bool add_frame_before(struct render_job *open, size_t index, struct plan_request *request,
                             struct error *err)
{
    size_t count = open->sequence.frame_count;
    if (count == 1)
        warnings_add(&open->warnings, "motion_blur has no effect on a job of one frame");
    /* A turntable is a loop, so its first frame follows its last. */
    if (index == 0 && open->job->frames.sequence != SEQUENCE_TURNTABLE)
        return true;
    const struct shot *before = sequence_shot(&open->sequence, 1, (index + count - 1) % count, err);
    if (!before)
        return false;
    request->previous_scene = &before->scene;
    request->previous_view = &before->view;
    return true;
}

/* `plan` must be zeroed. */
static bool plan_index(struct render_job *open, size_t index, struct plan *plan, struct error *err)
{
    const struct shot *shot = sequence_shot(&open->sequence, 0, index, err);
    if (!shot)
        return false;
    struct plan_request request = {.job = open->job,
                                   .needs = open->needs,
                                   .setting = &shot->setting,
                                   .scene = &shot->scene,
                                   .view = &shot->view,
                                   .subject_size = open->subject_size,
                                   .can = &open->renderer->gl.device.can,
                                   .limits = &open->renderer->limits,
                                   .held_shadows = &open->renderer->shadow_maps.held,
                                   .pool = open->renderer->pool};
    if (open->needs.motion && !add_frame_before(open, index, &request, err))
        return false;
    /* A sunny map also makes the normals finer, whichever channel shows them. */
    bool from_file = shot->setting.environment.kind == ENVIRONMENT_FILE;
    if ((open->needs.shading || (open->needs.materials && from_file)) &&
        !library_sky(&open->library, &shot->setting.environment, &request.sky, err))
        return false;
    request.light_volume = library_shape(&open->library, SHAPE_SPHERE, LIGHT_VOLUME_SEGMENTS, err);
    if (!request.light_volume || !plan_frame(plan, &request, &open->warnings, err))
        return false;
    if (shot->scene.draw_count && !plan->survey.draw_count)
        warnings_add(&open->warnings, "no object is in the camera's view%s",
                     open->sequence.frame_count > 1 ? " in some frames" : "");
    return true;
}

cJSON *render_job_describe_plan(struct render_job *render_job, size_t index, struct error *err)
{
    struct plan plan = {0};
    cJSON *described = plan_index(render_job, index, &plan, err) ? plan_describe(&plan) : NULL;
    plan_release(&plan);
    return described;
}

/* To print a camera takes as long as to plan a small frame, and most sequences keep theirs. */
static const char *print_camera(struct render_job *open, const struct view *view, size_t index)
{
    enum camera_axes axes = job_frame_camera(open->job, index)->axes;
    if (open->last_camera.json && open->last_camera.axes == axes &&
        view_equals(&open->last_camera.view, view))
        return open->last_camera.json;
    cJSON *camera = view_describe(view, axes);
    free(open->last_camera.json);
    open->last_camera.json = cJSON_PrintUnformatted(camera);
    open->last_camera.view = *view;
    open->last_camera.axes = axes;
    cJSON_Delete(camera);
    return open->last_camera.json;
}

struct rendered_frame *render_job_render(struct render_job *render_job, size_t index,
                                         struct error *err)
{
    struct renderer *renderer = render_job->renderer;
    const struct job *job = render_job->job;
    struct stopwatch stopwatch = {0};
    struct execution execution = {&renderer->gl, &renderer->shadow_maps, &stopwatch,
                                  &render_job->warnings,
                                  memory_zeroed(job->output_count, sizeof(struct raster))};
    struct plan plan = {0};
    stopwatch_switch(&stopwatch, &renderer->gl, "scene");
    bool ok = plan_index(render_job, index, &plan, err) && plan_execute(&plan, &execution, err);

    cJSON *stats = cJSON_CreateObject(), *stage_ms = cJSON_AddObjectToObject(stats, "stage_ms");
    cJSON_AddNumberToObject(stage_ms, "load", render_job->load_milliseconds);
    render_job->load_milliseconds = 0;
    stopwatch_switch(&stopwatch, &renderer->gl, NULL);
    struct rendered_frame *rendered = NULL;
    if (ok) {
        if (index + 1 == render_job->sequence.frame_count)
            plan_add_stats(&plan, stats);
        struct frame_facts facts = {index, render_job->sequence.frame_count,
                                    print_camera(render_job, plan.given.view, index), stats};
        rendered = rendered_frame_create(renderer->pool, &plan, &execution, facts);
    } else {
        stopwatch_report(&stopwatch, stage_ms);
        cJSON_Delete(stats);
        for (size_t i = 0; i < job->output_count; i++)
            raster_release(execution.outputs[i]);
    }
    free(execution.outputs);
    plan_release(&plan);
    return rendered;
}
