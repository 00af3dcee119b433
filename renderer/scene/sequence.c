#include "renderer/scene/sequence.h"

#include "base/memory.h"
#include "protocol/job_frames.h"
#include "protocol/material_fields.h"
#include "renderer/scene/build.h"
#include "renderer/scene/roundness.h"
#include "renderer/scene/sky.h"

#include <inttypes.h>
#include <stdlib.h>

/* Framing looks at evenly spaced frames, as many as have this many vertices and draws in all. */
enum { SWEEP_BUDGET = 20000000, DRAW_COST = 200, LEAST_SWEPT_FRAMES = 8 };

static void release_shot(struct shot *shot)
{
    scene_release(&shot->scene);
    arena_release(&shot->arena);
    shot->built = false;
}

/* Its textures are asked for, and not yet loaded. */
static bool build_shot(struct sequence_state *sequence, struct shot *shot, size_t index,
                       struct error *err)
{
    const struct job *job = sequence->job;
    struct arena arena = {0};
    struct job_scene setting = job_frame_scene(job, index, &arena);
    bool as_in_job = setting.objects == job->scene.objects;
    bool unchanged = shot->built && shot->as_in_job && as_in_job &&
                     setting.time.given == shot->setting.time.given &&
                     setting.time.value == shot->setting.time.value;
    shot->setting = setting;
    arena_release(&shot->arena);
    shot->arena = arena;
    if (unchanged)
        return true;
    scene_release(&shot->scene);
    shot->as_in_job = as_in_job;
    shot->built = scene_build(&shot->scene, setting.objects, setting.object_count,
                              (struct scene_options){setting.time, sequence->coverage_only},
                              sequence->library, err);
    return shot->built;
}

/* A material depends on which of its textures exist, so a shot that was built with one that proves
 * unreadable is built again, as if it were missing. */
static bool load_textures(struct sequence_state *sequence, struct shot *shot, size_t index,
                          struct error *err)
{
    bool any_lost;
    while (library_load_textures(sequence->library, &any_lost, err)) {
        if (!any_lost)
            return true;
        release_shot(shot);
        if (!build_shot(sequence, shot, index, err))
            break;
    }
    return false;
}

static bool may_need_other_assets(const struct job_object *changes)
{
    const struct job_material *material = changes->material;
    return changes->model || changes->mesh || changes->parts || changes->variant.given ||
           changes->animation.given || changes->shape.given ||
           (material && (job_material_has_maps(material) || material->mapping.given ||
                         material->unlit.given || material->alpha_mode.given));
}

/* True unless something other than a missing file went wrong. */
static bool ask_for(struct sequence_state *sequence, const struct job_object *objects, size_t count,
                    struct error *err)
{
    struct scene scene = {0};
    struct scene_options options = {{.given = true}, sequence->coverage_only};
    bool ok = scene_build(&scene, objects, count, options, sequence->library, err);
    scene_release(&scene);
    return ok || err->code == ERROR_MISSING_FILES;
}

static bool ask_for_sky(struct sequence_state *sequence, const struct job_environment *environment,
                        struct error *err)
{
    const struct sky *sky;
    return sequence->coverage_only || !environment->given ||
           library_sky(sequence->library, environment, &sky, err) ||
           err->code == ERROR_MISSING_FILES;
}

static bool ask_for_listed_frames(struct sequence_state *sequence, struct error *err)
{
    const struct job *job = sequence->job;
    if (job->frames.list[0].change_count &&
        !ask_for(sequence, job->scene.objects, job->scene.object_count, err))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < job->frames.count; i++) {
        const struct job_frame *frame = &job->frames.list[i];
        ok = ask_for_sky(sequence, &frame->scene.environment, err);
        for (size_t k = 0; ok && k < frame->change_count; k++) {
            const struct job_object_change *change = &frame->changes[k];
            if (!may_need_other_assets(&change->fields))
                continue;
            struct arena arena = {0};
            struct job_object object =
                job_object_changed(&job->scene.objects[change->place], &change->fields, &arena);
            ok = ask_for(sequence, &object, 1, err);
            arena_release(&arena);
        }
    }
    return ok;
}

static bool count_frames(struct sequence_state *sequence, struct error *err)
{
    const struct job_frames *frames = &sequence->job->frames;
    sequence->frame_count = frames->count;
    if (frames->sequence != SEQUENCE_ANIMATE)
        return true;
    double length = sequence->shots[0].scene.animation_end;
    double end = frames->animate.end.given ? frames->animate.end.value : length;
    /* Key times are floats, so an end that is a whole number of frames may lie just past it. */
    double count = ceil((end - frames->animate.start) * frames->animate.fps * (1 - 1e-6));
    uint64_t most = sequence->library->limits->frames;
    if (count >= 1 && count <= (double)most) {
        sequence->frame_count = (size_t)count;
        return true;
    }
    if (count >= 1)
        error_set(err, ERROR_LIMIT, "that makes %.0f frames; the limit frames is %" PRIu64, count,
                  most);
    else if (length == 0)
        error_set(err, ERROR_INVALID_JOB, "no model in the scene is animated");
    else
        error_set(err, ERROR_INVALID_JOB, "it starts at %g s, and the animation ends at %g s",
                  frames->animate.start, end);
    error_set_path(err, "frames.animate");
    return false;
}

static void warn_if_nothing_moves(const struct sequence_state *sequence)
{
    const struct job *job = sequence->job;
    bool animates = job->frames.sequence == SEQUENCE_ANIMATE;
    bool timed = animates || job->scene.time.given;
    for (size_t i = 0; job->frames.sequence == SEQUENCE_LIST && i < job->frames.count; i++) {
        const struct job_frame *frame = &job->frames.list[i];
        timed |= frame->scene.time.given;
        for (size_t j = 0; j < frame->change_count; j++)
            if (frame->changes[j].fields.model)
                return; /* that one may be animated */
    }
    if (timed && !sequence->shots[0].scene.any_animated)
        warnings_add(sequence->library->warnings, "%s has no effect: no model is animated",
                     animates ? "frames.animate" : "scene.time");
}

static bool needs_framing(const struct job_camera *camera)
{
    bool aimed = camera->position.given && camera->look_at.given;
    return !aimed && !(camera->orbit.distance.given && camera->orbit.target.given) &&
           !camera->pose.given && !camera->from_model.given;
}

static bool sweep_objects(struct sequence_state *sequence, struct error *err)
{
    struct shot *shot = &sequence->shots[1];
    const struct scene *first = &sequence->shots[0].scene;
    size_t object_count = first->object_count, last = sequence->frame_count - 1;
    size_t steps = SWEEP_BUDGET / (1 + first->vertex_count + DRAW_COST * object_count);
    steps = steps < LEAST_SWEPT_FRAMES ? LEAST_SWEPT_FRAMES : steps;
    steps = steps > last ? last : steps;
    sequence->framing.swept = sequence->swept = memory_zeroed(object_count, sizeof(struct box));
    for (size_t i = 0; i < object_count; i++)
        sequence->swept[i] = sequence->object_bounds[i];
    for (size_t step = 1; step <= steps; step++) {
        if (!build_shot(sequence, shot, step * last / steps, err))
            return false;
        for (size_t i = 0; i < object_count; i++)
            sequence->swept[i] =
                box_union(sequence->swept[i], scene_object_bounds(&shot->scene, i));
    }
    release_shot(shot);
    return true;
}

static bool prepare_framing(struct sequence_state *sequence, struct error *err)
{
    const struct job *job = sequence->job;
    const struct scene *first = &sequence->shots[0].scene;
    sequence->object_bounds = memory_zeroed(first->object_count, sizeof(struct box));
    object_bounds_measure(&sequence->latest_bounds, first);
    sequence->object_ids = memory_zeroed(first->object_count, sizeof(uint16_t));
    for (size_t i = 0; i < first->object_count; i++) {
        sequence->object_bounds[i] = sequence->latest_bounds.boxes[i];
        sequence->object_ids[i] = (uint16_t)sequence->shots[0].setting.objects[i].id.value;
    }

    bool objects_move = job->frames.sequence == SEQUENCE_ANIMATE;
    bool framed = needs_framing(&job->camera);
    if (job->frames.sequence == SEQUENCE_TURNTABLE)
        sequence->framing.motion = CAMERA_TURNING;
    for (size_t i = 0; job->frames.sequence == SEQUENCE_LIST && i < job->frames.count; i++) {
        const struct job_frame *frame = &job->frames.list[i];
        objects_move |= frame->change_count || frame->scene.time.given;
        framed |= frame->camera && needs_framing(frame->camera);
        if (frame->camera && job->frames.count > 1)
            sequence->framing.motion = CAMERA_FREE;
    }
    return !framed || !objects_move || sequence->frame_count == 1 || sweep_objects(sequence, err);
}

bool sequence_open(struct sequence_state *sequence, struct error *err)
{
    const struct job *job = sequence->job;
    if (!build_shot(sequence, &sequence->shots[0], 0, err) && err->code != ERROR_MISSING_FILES)
        return false;
    if (!ask_for_sky(sequence, &job->scene.environment, err) ||
        (job->frames.sequence == SEQUENCE_LIST && !ask_for_listed_frames(sequence, err)) ||
        !files_check_complete(sequence->library->files, NULL, err) || !count_frames(sequence, err))
        return false;
    warn_if_nothing_moves(sequence);
    return prepare_framing(sequence, err) && load_textures(sequence, &sequence->shots[0], 0, err);
}

void sequence_release(struct sequence_state *sequence)
{
    library_drop_requests(sequence->library);
    release_shot(&sequence->shots[0]);
    release_shot(&sequence->shots[1]);
    free(sequence->swept);
    free(sequence->object_bounds);
    free(sequence->object_ids);
    object_bounds_release(&sequence->latest_bounds);
}

const struct shot *sequence_shot(struct sequence_state *sequence, int slot, size_t index,
                                 struct error *err)
{
    const struct job *job = sequence->job;
    struct shot *shot = &sequence->shots[slot];
    if (!build_shot(sequence, shot, index, err) || !load_textures(sequence, shot, index, err))
        return NULL;
    struct camera_request request = {.camera = job_frame_camera(job, index),
                                     .width = job->width,
                                     .height = job->height,
                                     .framing = &sequence->framing,
                                     .scene = &shot->scene};
    if (job->frames.sequence == SEQUENCE_TURNTABLE)
        request.turn = 2 * M_PI * (double)index / (double)sequence->frame_count;
    bool ok = camera_resolve(&shot->view, &request, sequence->library->warnings, err) &&
              scene_round_shapes(&shot->scene, &shot->view, sequence->library, err);
    return ok ? shot : NULL;
}
