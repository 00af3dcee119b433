/* An open job: its assets, and the way from a frame's number to its rendered outputs. */
#include "renderer/renderer_state.h"

#include "base/memory.h"
#include "protocol/job_frames.h"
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
    const struct renderer_options *options = &renderer->options;
    struct render_job *open = memory_zeroed(1, sizeof *open);
    open->renderer = renderer;
    open->job = job;
    open->needs = needs_of(job);
    open->library = (struct library){.gl = &renderer->gl,
                                     .pool = renderer->pool,
                                     .limits = &options->limits,
                                     .files = files_create(job, &options->files, &options->limits),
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
    free(render_job);
}

size_t render_job_frame_count(const struct render_job *render_job)
{
    return render_job->sequence.frame_count;
}

static cJSON *describe_point(struct vec3 point)
{
    return cJSON_CreateDoubleArray((const double[]){point.x, point.y, point.z}, 3);
}

static cJSON *describe_object(const struct job_object *object, struct box bounds)
{
    cJSON *described = cJSON_CreateObject();
    cJSON_AddNumberToObject(described, "id", object->id.value);
    cJSON_AddItemToObject(described, "name",
                          object->name ? cJSON_CreateString(object->name) : cJSON_CreateNull());
    if (box_is_empty(bounds)) {
        cJSON_AddNullToObject(described, "bounds");
    } else {
        cJSON *corners = cJSON_AddArrayToObject(described, "bounds");
        cJSON_AddItemToArray(corners, describe_point(bounds.min));
        cJSON_AddItemToArray(corners, describe_point(bounds.max));
    }
    return described;
}

cJSON *render_job_describe_objects(const struct render_job *render_job)
{
    const struct job_scene *scene = &render_job->job->scene;
    cJSON *objects = cJSON_CreateArray();
    for (size_t i = 0; i < scene->object_count; i++)
        cJSON_AddItemToArray(
            objects, describe_object(&scene->objects[i], render_job->sequence.object_bounds[i]));
    return objects;
}

static bool boxes_equal(struct box a, struct box b)
{
    return a.min.x == b.min.x && a.min.y == b.min.y && a.min.z == b.min.z && a.max.x == b.max.x &&
           a.max.y == b.max.y && a.max.z == b.max.z;
}

cJSON *render_job_describe_frame_objects(struct render_job *render_job, size_t index)
{
    struct sequence_state *sequence = &render_job->sequence;
    if (sequence->frame_count == 1)
        return NULL;
    cJSON *objects = cJSON_CreateArray();
    if (index > 0 && sequence->job->frames.sequence == SEQUENCE_TURNTABLE)
        return objects;
    const struct shot *shot = &sequence->shots[0];
    object_bounds_measure(&sequence->latest_bounds, &shot->scene);
    for (size_t i = 0; i < shot->setting.object_count; i++) {
        const struct job_object *object = &shot->setting.objects[i];
        struct box bounds = sequence->latest_bounds.boxes[i];
        if (index > 0 && object->id.value == sequence->object_ids[i] &&
            boxes_equal(bounds, sequence->object_bounds[i]))
            continue;
        cJSON *described = describe_object(object, bounds);
        cJSON_AddNumberToObject(described, "index", (double)i);
        cJSON_AddItemToArray(objects, described);
    }
    return objects;
}

static bool set_up_frame(struct render_job *open, struct frame *frame, size_t index,
                         struct error *err)
{
    const struct shot *shot = sequence_shot(&open->sequence, 0, index, err);
    if (!shot)
        return false;
    frame->setting = &shot->setting;
    frame->scene = &shot->scene;
    frame->view = &shot->view;
    frame->subject_size = open->subject_size;
    /* A turntable is a loop, so its first frame follows its last. */
    size_t count = open->sequence.frame_count;
    if (open->needs.motion && (index > 0 || open->job->frames.sequence == SEQUENCE_TURNTABLE)) {
        const struct shot *before =
            sequence_shot(&open->sequence, 1, (index + count - 1) % count, err);
        if (!before)
            return false;
        frame->previous_scene = &before->scene;
        frame->previous_view = &before->view;
    }
    if (open->needs.motion && count == 1)
        warnings_add(&open->warnings, "motion_blur has no effect on a job of one frame");
    /* A sunny map also makes the normals finer, whichever channel shows them. */
    bool from_file = shot->setting.environment.kind == ENVIRONMENT_FILE;
    if ((open->needs.shading || (open->needs.materials && from_file)) &&
        !library_sky(&open->library, &shot->setting.environment, &frame->sky, err))
        return false;
    frame->light_volume = library_shape(&open->library, SHAPE_SPHERE, LIGHT_VOLUME_SEGMENTS, err);
    return frame->light_volume;
}

static cJSON *describe_frame(struct render_job *open, const struct frame *frame)
{
    cJSON *stats = cJSON_CreateObject(), *stage_ms = cJSON_AddObjectToObject(stats, "stage_ms");
    cJSON_AddNumberToObject(stage_ms, "load", open->load_milliseconds);
    open->load_milliseconds = 0;
    stopwatch_report(frame->stopwatch, frame->gl, stage_ms);
    cJSON_AddStringToObject(stats, "gbuffer", layout_names[frame->survey.layout]);
    cJSON_AddNumberToObject(stats, "bits_per_pixel", layout_bits_per_pixel(frame->survey.layout));
    cJSON_AddNumberToObject(stats, "gbuffer_bytes", (double)frame->gbuffer_bytes);
    cJSON_AddStringToObject(stats, "lighting", frame->used_volumes ? "volumes" : "tiled");
    cJSON_AddNumberToObject(stats, "draws", (double)frame->survey.draw_count);
    cJSON_AddNumberToObject(stats, "vertices", (double)frame->survey.vertex_count);
    cJSON_AddNumberToObject(stats, "shadow_maps_drawn", frame->shadow_maps_drawn);
    return stats;
}

struct rendered_frame *render_job_render(struct render_job *render_job, size_t index,
                                         struct error *err)
{
    struct renderer *renderer = render_job->renderer;
    const struct job *job = render_job->job;
    struct stopwatch stopwatch = {0};
    struct frame frame = {.gl = &renderer->gl,
                          .job = job,
                          .limits = &renderer->options.limits,
                          .needs = render_job->needs,
                          .shadow_maps = &renderer->shadow_maps,
                          .warnings = &render_job->warnings,
                          .stopwatch = &stopwatch,
                          .rasters = memory_zeroed(job->output_count, sizeof(struct raster))};
    frame_stage(&frame, "scene");
    bool ok = set_up_frame(render_job, &frame, index, err) && frame_render(&frame, err);
    if (ok && frame.scene->draw_count && !frame.survey.draw_count)
        warnings_add(&render_job->warnings, "no object is in the camera's view%s",
                     render_job->sequence.frame_count > 1 ? " in some frames" : "");
    cJSON *stats = describe_frame(render_job, &frame);
    struct rendered_frame *rendered = NULL;
    if (ok) {
        rendered =
            rendered_frame_start(renderer->pool, &frame, job_frame_camera(job, index)->axes, stats);
    } else {
        cJSON_Delete(stats);
        for (size_t i = 0; i < job->output_count; i++)
            raster_release(frame.rasters[i]);
    }
    free(frame.rasters);
    return rendered;
}
