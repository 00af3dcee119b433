#include "renderer/render_job.h"

#include "base/memory.h"
#include "protocol/job_frames.h"
#include "protocol/job_only_frame.h"
#include "renderer/mesh_export.h"
#include "renderer/model_info.h"
#include "renderer/object_list.h"
#include "renderer/outline.h"
#include "renderer/pick/pick.h"
#include "renderer/renderer_state.h"
#include "renderer/scene/sequence.h"
#include "renderer/view_drawing.h"

#include <stdlib.h>

/* What is kept for each of the job's views. */
struct kept_view {
    double subject_size; /* of what the first frame shows, for SSAO */
    struct view printed;
    enum camera_axes printed_axes;
    char *camera_json;
};

struct render_job {
    struct renderer *renderer;
    const struct job *job;
    struct string_set warnings;
    struct library library;
    struct sequence_state sequence;
    struct cache_hold background_hold;
    struct kept_view *views;
    double load_milliseconds; /* until a frame has reported it */
};

static bool needs_subject_size(const struct job *job)
{
    size_t count = job->frames.sequence == SEQUENCE_LIST ? job->frames.count : 1;
    for (size_t i = 0; i < count; i++) {
        struct job frame = job_for_view(job, i, 0);
        if (frame.settings.ssao.enabled && !frame.settings.ssao.radius.given &&
            needs_of(&frame).ssao)
            return true;
    }
    return false;
}

static bool measure_subjects(struct render_job *open, struct error *err)
{
    size_t count = needs_subject_size(open->job) ? job_view_count(open->job) : 0;
    for (size_t i = 0; i < count; i++) {
        const struct shot *first = sequence_shot(&open->sequence, 0, 0, i, err);
        if (!first)
            return false;
        struct box subject = scene_extent_in_view(&first->scene, &first->view).subject;
        if (box_is_empty(subject))
            subject = scene_extent(&first->scene, NULL).subject;
        open->views[i].subject_size = box_is_empty(subject) ? 1 : vec3_length(box_size(subject));
    }
    return true;
}

struct render_job *render_job_create(struct renderer *renderer, const struct job *job,
                                     size_t first_frame)
{
    struct render_job *open = memory_zeroed(1, sizeof *open);
    open->renderer = renderer;
    open->job = job;
    open->background_hold.cache = &renderer->cache;
    open->views = memory_zeroed(job_view_count(job), sizeof *open->views);
    open->library =
        (struct library){.uploader = &renderer->uploader,
                         .pool = renderer->pool,
                         .limits = &renderer->limits,
                         .files = files_create(job, &renderer->files, &renderer->limits),
                         .warnings = &open->warnings,
                         .hold = {.cache = &renderer->cache}};
    open->sequence = (struct sequence_state){.job = job,
                                             .library = &open->library,
                                             .coverage_only = !needs_of(job).materials,
                                             .first_drawn = first_frame};
    for (size_t i = 0; i < job->warnings.count; i++)
        warnings_add(&open->warnings, "%s", job->warnings.items[i]);
    return open;
}

bool render_job_is_open(const struct render_job *render_job)
{
    return sequence_is_open(&render_job->sequence);
}

bool render_job_open(struct render_job *render_job, struct string_set *missing_files,
                     struct error *err)
{
    enum { PAUSE_AFTER_MILLISECONDS = 100 };
    struct sequence_state *sequence = &render_job->sequence;
    bool ok = true, may_pause = render_job->job->frames.sequence == SEQUENCE_LIST;
    double start = milliseconds_now();
    while (ok && !sequence_is_open(sequence) &&
           !(may_pause && milliseconds_now() - start > PAUSE_AFTER_MILLISECONDS))
        ok = sequence_open_further(sequence, err);
    if (ok && sequence_is_open(sequence))
        ok = job_check_only_frame(render_job->job, sequence->frame_count, err) &&
             measure_subjects(render_job, err);
    ok = ok && gl_check(&render_job->renderer->gl, err);
    if (!ok && err->code == ERROR_MISSING_FILES)
        files_check_complete(render_job->library.files, missing_files, err);
    render_job->load_milliseconds += milliseconds_now() - start;
    return ok;
}

void render_job_close(struct render_job *render_job)
{
    if (!render_job)
        return;
    sequence_release(&render_job->sequence);
    cache_hold_release(&render_job->background_hold);
    library_release(&render_job->library);
    string_set_release(&render_job->warnings);
    for (size_t i = 0; i < job_view_count(render_job->job); i++)
        free(render_job->views[i].camera_json);
    free(render_job->views);
    free(render_job);
}

size_t render_job_frame_count(const struct render_job *render_job)
{
    return job_given_frame_count(render_job->job, render_job->sequence.frame_count);
}

size_t render_job_place_in_sequence(const struct render_job *render_job, size_t frame)
{
    return job_place_in_sequence(render_job->job, frame);
}

cJSON *render_job_describe_outline(struct render_job *render_job, size_t index, struct error *err)
{
    return outline_describe(&render_job->sequence, index, err);
}

cJSON *render_job_describe_mesh(struct render_job *render_job, size_t index, uint64_t id,
                                struct error *err)
{
    return mesh_export(&render_job->sequence, index, id, err);
}

cJSON *render_job_describe_model(struct render_job *render_job, struct string_set *missing_files,
                                 struct error *err)
{
    cJSON *info = model_info_describe(&render_job->sequence, err);
    if (!info && err->code == ERROR_MISSING_FILES)
        files_check_complete(render_job->library.files, missing_files, err);
    return info;
}

cJSON *render_job_describe_objects(const struct render_job *render_job)
{
    const struct shot *drawn = &render_job->sequence.shots[0];
    if (render_job->job->only_frame.given)
        return object_list_of_scene(drawn->setting.objects, &drawn->scene);
    const struct job_scene *scene = &render_job->job->scene;
    struct object_list list = {0};
    for (size_t i = 0; i < scene->object_count; i++)
        object_list_add(&list, &scene->objects[i], render_job->sequence.object_bounds[i], NULL);
    return object_list_finish(&list);
}

cJSON *render_job_describe_frame_objects(struct render_job *render_job, size_t index)
{
    struct sequence_state *sequence = &render_job->sequence;
    if (render_job_frame_count(render_job) == 1)
        return NULL;
    const struct job_scene *setting = &sequence->shots[0].setting;
    struct object_list list = {0};
    bool *moved = index ? sequence_moved_objects(sequence, index) : NULL;
    for (size_t i = 0; i < setting->object_count; i++) {
        if (index && !moved[i])
            continue;
        struct job_object object = setting->objects[i];
        object.id.value = index ? object.id.value : sequence->object_ids[i];
        object_list_add(&list, &object,
                        (index ? sequence->latest_bounds.boxes : sequence->object_bounds)[i], &i);
    }
    free(moved);
    return object_list_finish(&list);
}

static bool add_frame_before(struct render_job *open, size_t index, size_t view,
                             struct plan_request *request, struct error *err)
{
    size_t count = open->sequence.frame_count;
    if (count == 1)
        warnings_add(&open->warnings, "motion_blur has no effect on a job of one frame");
    if (index == 0 && !job_frames_turn(&open->job->frames))
        return true;
    const struct shot *before =
        sequence_shot(&open->sequence, 1, (index + count - 1) % count, view, err);
    if (!before)
        return false;
    request->previous_scene = &before->scene;
    request->previous_view = &before->view;
    return true;
}

static bool add_next_frame(struct render_job *open, size_t index, size_t view,
                           struct plan_request *request, struct error *err)
{
    size_t count = open->sequence.frame_count;
    if (count == 1)
        warnings_add(&open->warnings, "the channel flow is 0 throughout: the job has one frame");
    const struct shot *next = index + 1 < count
                                  ? sequence_shot(&open->sequence, 2, index + 1, view, err)
                                  : &open->sequence.shots[0];
    if (!next)
        return false;
    request->next_scene = &next->scene;
    request->next_view = &next->view;
    request->lens_flow = request->view->distortion || next->view.distortion;
    return true;
}

/* `part` comes from job_for_view, and must outlive the request. */
static bool request_view(struct render_job *open, const struct job *part, size_t index, size_t view,
                         struct plan_request *request, struct error *err)
{
    const struct shot *shot = sequence_shot(&open->sequence, 0, index, view, err);
    if (!shot)
        return false;
    *request = (struct plan_request){.job = part,
                                     .needs = needs_of(part),
                                     .setting = &shot->setting,
                                     .scene = &shot->scene,
                                     .view = &shot->view,
                                     .subject_size = open->views[view].subject_size,
                                     .can = &open->renderer->gl.device.can,
                                     .limits = &open->renderer->limits,
                                     .held_shadows = &open->renderer->shadow_maps.held,
                                     .pool = open->renderer->pool};
    const struct needs *needs = &request->needs;
    if (needs->motion && !add_frame_before(open, index, view, request, err))
        return false;
    if (needs->flow && !add_next_frame(open, index, view, request, err))
        return false;
    /* A sunny map also makes the normals finer, whichever channel shows them. */
    bool from_file = shot->setting.environment.kind == ENVIRONMENT_FILE;
    if ((needs->shading || (needs->materials && from_file)) &&
        !library_sky(&open->library, &shot->setting.environment, &request->sky, err))
        return false;
    if (needs->shading &&
        !library_background(&open->library, &shot->setting.background_image, &open->background_hold,
                            &request->background_image, err))
        return false;
    request->light_volume = library_shape(&open->library, SHAPE_SPHERE, LIGHT_VOLUME_SEGMENTS, err);
    return request->light_volume;
}

static void warn_of_empty_view(struct render_job *open, size_t view)
{
    const char *name = job_view(open->job, view).name;
    const char *when = render_job_frame_count(open) > 1 ? " in some frames" : "";
    if (name)
        warnings_add(&open->warnings, "no object is in the view of cameras.%s%s", name, when);
    else
        warnings_add(&open->warnings, "no object is in the camera's view%s", when);
}

cJSON *render_job_describe_plan(struct render_job *render_job, size_t index, struct error *err)
{
    struct job part = job_for_view(render_job->job, index, 0);
    struct plan_request request;
    return request_view(render_job, &part, index, 0, &request, err)
               ? view_describe_plan(&request, &render_job->library, err)
               : NULL;
}

cJSON *render_job_describe_pixel(struct render_job *render_job, size_t index, size_t view, int x,
                                 int y, struct error *err)
{
    struct renderer *renderer = render_job->renderer;
    struct job part = job_for_view(render_job->job, index, view);
    part.post_count = 0;
    struct plan_request request;
    if (!request_view(render_job, &part, index, view, &request, err))
        return NULL;
    struct stopwatch stopwatch = {0};
    struct picking picking = {
        &request,
        &render_job->library,
        {&renderer->gl, &renderer->shadow_maps, &stopwatch, .warnings = &render_job->warnings},
        x,
        y};
    cJSON *answer = pick_describe(&picking, err), *unused = cJSON_CreateObject();
    stopwatch_switch(&stopwatch, &renderer->gl, NULL);
    stopwatch_report(&stopwatch, unused);
    cJSON_Delete(unused);
    return answer;
}

/* To print a camera takes as long as to plan a small frame, and most sequences keep theirs. */
static const char *print_camera(struct kept_view *kept, const struct view *view,
                                enum camera_axes axes)
{
    if (kept->camera_json && kept->printed_axes == axes && view_equals(&kept->printed, view))
        return kept->camera_json;
    cJSON *camera = view_describe(view, axes);
    free(kept->camera_json);
    kept->camera_json = cJSON_PrintUnformatted(camera);
    kept->printed = *view;
    kept->printed_axes = axes;
    cJSON_Delete(camera);
    return kept->camera_json;
}

/* A frame while its views are drawn. */
struct drawing {
    size_t index;
    struct rendered_frame *frame;
    struct stopwatch stopwatch;
    cJSON *stats;
};

static void count_lobes(cJSON *counts, unsigned lobes)
{
    for (int i = 0; i < LOBE_COUNT; i++)
        if (lobes >> i & 1 && !cJSON_HasObjectItem(counts, lobe_name(1U << i)))
            cJSON_AddNumberToObject(counts, lobe_name(1U << i), 1);
}

static bool draw_view(struct render_job *open, struct drawing *drawing, size_t view,
                      struct error *err)
{
    struct renderer *renderer = open->renderer;
    struct job part = job_for_view(open->job, drawing->index, view);
    struct raster *outputs = memory_zeroed(part.output_count, sizeof *outputs);
    bool is_last = drawing->index + 1 == open->sequence.frame_count || open->job->only_frame.given;
    struct plan_request request;
    struct view_drawing own = {&request,
                               &open->library,
                               {&renderer->gl, &renderer->shadow_maps, &drawing->stopwatch,
                                &open->warnings, .outputs = outputs},
                               .stats = is_last ? drawing->stats : NULL};
    stopwatch_switch(&drawing->stopwatch, &renderer->gl, "scene");
    bool ok =
        request_view(open, &part, drawing->index, view, &request, err) && view_draw(&own, err);
    if (ok) {
        count_lobes(cJSON_GetObjectItem(drawing->stats, "lobes"), own.lobes);
        if (request.scene->draw_count && !own.shows_something)
            warn_of_empty_view(open, view);
        enum camera_axes axes = job_frame_camera(open->job, drawing->index, view)->axes;
        rendered_frame_add_view(drawing->frame, &request, outputs,
                                print_camera(&open->views[view], request.view, axes));
    }
    for (size_t i = 0; !ok && i < part.output_count; i++)
        raster_release(outputs[i]);
    free(outputs);
    return ok;
}

static struct rendered_frame *draw_frame(struct render_job *render_job, size_t index,
                                         struct error *err)
{
    struct renderer *renderer = render_job->renderer;
    struct drawing drawing = {index,
                              rendered_frame_create(renderer->pool, render_job->job,
                                                    render_job->job->only_frame.given ? 0 : index,
                                                    render_job_frame_count(render_job)),
                              .stats = cJSON_CreateObject()};
    cJSON *stage_ms = cJSON_AddObjectToObject(drawing.stats, "stage_ms");
    cJSON_AddNumberToObject(stage_ms, "load", render_job->load_milliseconds);
    render_job->load_milliseconds = 0;
    cJSON_AddObjectToObject(drawing.stats, "lobes");
    bool ok = true;
    for (size_t view = 0; ok && view < job_view_count(render_job->job); view++)
        ok = draw_view(render_job, &drawing, view, err);
    stopwatch_switch(&drawing.stopwatch, &renderer->gl, NULL);
    if (ok) {
        rendered_frame_submit(drawing.frame, !renderer->gl.device.can.tuned_for_cpu,
                              &drawing.stopwatch, drawing.stats, &render_job->warnings);
        return drawing.frame;
    }
    stopwatch_report(&drawing.stopwatch, stage_ms);
    cJSON_Delete(drawing.stats);
    rendered_frame_destroy(drawing.frame);
    return NULL;
}

struct rendered_frame *render_job_render(struct render_job *render_job, size_t index,
                                         struct error *err)
{
    sequence_begin_frame(&render_job->sequence);
    struct rendered_frame *frame = draw_frame(render_job, index, err);
    if (!frame && err->code == ERROR_LIMIT && sequence_make_room(&render_job->sequence))
        frame = draw_frame(render_job, index, err);
    return frame;
}
