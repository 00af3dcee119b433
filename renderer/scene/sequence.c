#include "renderer/scene/sequence.h"

#include "base/memory.h"
#include "protocol/material_fields.h"
#include "renderer/scene/background_image.h"
#include "renderer/scene/build.h"
#include "renderer/scene/roundness.h"
#include "renderer/scene/sky.h"
#include "renderer/scene/up.h"

#include <inttypes.h>
#include <stdlib.h>

/* Framing looks at evenly spaced frames, as many as have this many vertices and draws in all. */
enum { SWEEP_BUDGET = 20000000, DRAW_COST = 200, LEAST_SWEPT_FRAMES = 8 };
enum { MOST_READ_AHEAD = 100 };

static double turn_of(const struct job *job, size_t index)
{
    return 2 * M_PI * (double)index / (double)job->frames.count;
}

static void release_shot(struct shot *shot)
{
    scene_release(&shot->scene);
    frame_objects_release(&shot->objects);
    shot->built = false;
}

static void start_afresh(struct sequence_state *sequence)
{
    library_drop_requests(sequence->library);
    for (size_t i = 0; i < COUNT_OF(sequence->shots); i++)
        release_shot(&sequence->shots[i]);
    library_start_afresh(sequence->library);
    sequence->frames_held = 0;
}

/* Swept boxes hold for every frame. But framing leaves out what is a catcher in this one. */
static bool framing_ignores_changes(const struct sequence_state *sequence, const struct shot *shot)
{
    return sequence->swept && !shot->scene.census.catchers;
}

/* An orthographic camera stands behind all that is there, so it follows every change. */
static void forget_framing(const struct sequence_state *sequence, struct shot *shot,
                           bool only_orthographic)
{
    for (size_t i = 0; i < job_view_count(sequence->job); i++) {
        const struct job_camera *camera = shot->framed[i].camera;
        if (!only_orthographic || (camera && camera->ortho_height.given))
            shot->framed[i] = (struct framed_subject){0};
    }
}

/* Its textures are asked for, and not yet loaded. */
static bool build_shot(struct sequence_state *sequence, struct shot *shot, size_t index,
                       struct error *err)
{
    if (shot->built && shot->index == index)
        return true;
    shot->index = index;
    struct optional_number time_before = shot->setting.time;
    shot->setting = job_frame_scene(sequence->job, index, &shot->objects);
    const struct job_scene *setting = &shot->setting;
    struct scene_options options = {
        .time = setting->time, .coverage_only = sequence->coverage_only, .up = setting->up};
    if (sequence->job->frames.sequence == SEQUENCE_SPIN) {
        /* Backwards, so that it shows the sides in a turntable's order. */
        shot->spin = up_rotation(setting->up, -turn_of(sequence->job, index), sequence->pivot);
        options.outer = &shot->spin;
    }
    bool posed_alike = !shot->scene.any_animated || (setting->time.given == time_before.given &&
                                                     setting->time.value == time_before.value);
    bool stays_framed = framing_ignores_changes(sequence, shot);
    if (shot->built && posed_alike && !options.outer &&
        scene_update(&shot->scene, setting->objects, shot->objects.changed,
                     shot->objects.changed_count, options, sequence->library)) {
        if (shot->objects.changed_count)
            forget_framing(sequence, shot, stays_framed && framing_ignores_changes(sequence, shot));
        return true;
    }
    forget_framing(sequence, shot, false);
    scene_release(&shot->scene);
    shot->built = scene_build(&shot->scene, setting->objects, setting->object_count, options,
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
    return changes->model || changes->mesh || changes->parts || changes->joints ||
           changes->variant.given || changes->animation.given || changes->shape.given ||
           (material && (job_material_has_maps(material) || material->mapping.given ||
                         material->unlit.given || material->alpha_mode.given));
}

static bool changes_assets(const struct job_frame *frame)
{
    for (size_t i = 0; i < frame->change_count; i++)
        if (may_need_other_assets(&frame->changes[i].fields))
            return true;
    return false;
}

/* True unless something other than a missing file went wrong. */
static bool ask_for(struct sequence_state *sequence, const struct job_object *objects, size_t count,
                    struct error *err)
{
    struct scene scene = {0};
    struct scene_options options = {.time.given = true,
                                    .coverage_only = sequence->coverage_only,
                                    .up = sequence->job->scene.up,
                                    .ignore_parents = true};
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

static bool ask_for_surroundings(struct sequence_state *sequence, const struct job_scene *setting,
                                 struct error *err)
{
    return ask_for_sky(sequence, &setting->environment, err) &&
           (sequence->coverage_only ||
            library_ask_for_background(sequence->library, &setting->background_image, err));
}

/* The objects that the first frame changes, as the job has them. If that is more than a change of
 * place or looks, all objects, since the limits are on their sums. */
static bool ask_for_originals(struct sequence_state *sequence, struct error *err)
{
    const struct job_scene *scene = &sequence->job->scene;
    const struct job_frame *first = &sequence->job->frames.list[0];
    for (size_t i = 0; i < first->change_count; i++) {
        const struct job_object *fields = &first->changes[i].fields;
        if (may_need_other_assets(fields) || fields->visible.given || fields->segments.given)
            return ask_for(sequence, scene->objects, scene->object_count, err);
    }
    struct job_object *originals = memory_resize(NULL, first->change_count, sizeof *originals);
    for (size_t i = 0; i < first->change_count; i++)
        originals[i] = scene->objects[first->changes[i].place];
    bool ok = ask_for(sequence, originals, first->change_count, err);
    free(originals);
    return ok;
}

/* A model that the server has refers to nothing that a client could send. */
static bool is_servers_own(struct sequence_state *sequence, const char *model)
{
    const struct file *file;
    struct error ignored;
    return model && files_find(sequence->library->files, model, &file, &ignored) == FILE_FOUND &&
           !file->uploaded;
}

static void ask_for_named_files(struct sequence_state *sequence)
{
    const struct string_set *names = &sequence->job->named_files;
    const struct file *file;
    struct error ignored;
    for (size_t i = 0; i < names->count; i++)
        files_find(sequence->library->files, names->items[i], &file, &ignored);
}

/* Each frame's objects are built and dropped, which finds their faults too. Of skies and the
 * server's own models only the first are, so that a long list starts soon. Textures are only found.
 */
static bool ask_for_listed_frame(struct sequence_state *sequence, const struct job_frame *frame,
                                 struct error *err)
{
    size_t *optional = &sequence->opening.optional;
    sequence->opening.changed_assets |= changes_assets(frame);
    if (changes_assets(frame) || frame->scene.environment.file)
        start_afresh(sequence);
    bool ok = (frame->scene.environment.file && ++*optional > MOST_READ_AHEAD) ||
              ask_for_surroundings(sequence, &frame->scene, err);
    for (size_t k = 0; ok && k < frame->change_count; k++) {
        const struct job_object_change *change = &frame->changes[k];
        if (!may_need_other_assets(&change->fields) ||
            (is_servers_own(sequence, change->fields.model) && ++*optional > MOST_READ_AHEAD))
            continue;
        struct arena arena = {0};
        struct job_object object = job_object_changed(&sequence->job->scene.objects[change->place],
                                                      &change->fields, &arena);
        ok = ask_for(sequence, &object, 1, err);
        arena_release(&arena);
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
    if (job_camera_fits_height(camera))
        return true;
    if (camera->parent)
        return camera->orbit.given && !camera->orbit.distance.given;
    bool aimed = camera->position.given && camera->look_at.given;
    return !aimed && !(camera->orbit.distance.given && camera->orbit.target.given) &&
           !camera->pose.given && !camera->from_model.given;
}

static void begin_sweep(struct sequence_state *sequence)
{
    const struct scene *first = &sequence->shots[0].scene;
    size_t object_count = first->object_count, last = sequence->frame_count - 1;
    size_t steps = SWEEP_BUDGET / (1 + first->vertex_count + DRAW_COST * object_count);
    steps = steps < LEAST_SWEPT_FRAMES ? LEAST_SWEPT_FRAMES : steps;
    sequence->opening.sweep_steps = steps > last ? last : steps;
    sequence->swept = memory_zeroed(object_count, sizeof(struct box));
    for (size_t i = 0; i < job_view_count(sequence->job); i++)
        sequence->framings[i].swept = sequence->swept;
    for (size_t i = 0; i < object_count; i++)
        sequence->swept[i] = sequence->object_bounds[i];
}

static bool sweep_frame(struct sequence_state *sequence, size_t index, struct error *err)
{
    struct shot *shot = &sequence->shots[1];
    const struct job_frame *list = sequence->job->frames.list;
    if (list && changes_assets(&list[index])) {
        sequence->opening.changed_assets = true;
        start_afresh(sequence);
    }
    if (!build_shot(sequence, shot, index, err))
        return false;
    for (size_t i = 0; i < shot->scene.object_count; i++)
        sequence->swept[i] = box_union(sequence->swept[i], scene_object_bounds(&shot->scene, i));
    return true;
}

/* Sets how the view's camera moves, and tells whether it needs framing in any frame. */
static bool follow_camera(const struct job *job, size_t view, enum camera_motion *motion)
{
    const struct job_camera *own = job_view(job, view).camera;
    bool framed = needs_framing(own);
    if (job_frames_turn(&job->frames))
        *motion = CAMERA_TURNING;
    for (size_t i = 0; job->frames.sequence == SEQUENCE_LIST && i < job->frames.count; i++) {
        const struct job_camera *camera = job_frame_camera(job, i, view);
        framed |= needs_framing(camera);
        if (camera != own && job->frames.count > 1)
            *motion = CAMERA_FREE;
    }
    return framed;
}

/* Returns whether any frame has a ground. */
static bool follow_ground(struct sequence_state *sequence)
{
    const struct job *job = sequence->job;
    bool any = job->scene.ground.enabled, changes = false;
    for (size_t i = 0; job->frames.sequence == SEQUENCE_LIST && i < job->frames.count; i++) {
        const struct job_frame *frame = &job->frames.list[i];
        any |= frame->scene.ground.enabled;
        changes |=
            frame->scene.ground.enabled || frame->scene.ground.given || frame->scene.lights_given;
        for (size_t k = 0; k < frame->change_count; k++) {
            const struct job_object *fields = &frame->changes[k].fields;
            sequence->swaps_objects |= fields->model || fields->mesh || fields->shape.given;
            changes |= fields->shadow_catcher.given;
        }
    }
    sequence->ground_changes = any && (changes || sequence->swaps_objects);
    return any;
}

/* Sets how each camera moves, and tells whether framing or the ground must look through the frames.
 */
static bool needs_sweep(struct sequence_state *sequence)
{
    const struct job *job = sequence->job;
    bool objects_move = job->frames.sequence == SEQUENCE_ANIMATE,
         framed = follow_ground(sequence) && !sequence->swaps_objects;
    for (size_t i = 0; i < job_view_count(job); i++)
        framed |= follow_camera(job, i, &sequence->framings[i].motion);
    for (size_t i = 0; job->frames.sequence == SEQUENCE_LIST && i < job->frames.count; i++) {
        const struct job_frame *frame = &job->frames.list[i];
        objects_move |= frame->change_count || frame->scene.time.given;
    }
    return framed && objects_move;
}

static void note_first_objects(struct sequence_state *sequence)
{
    const struct scene *first = &sequence->shots[0].scene;
    sequence->object_bounds = memory_zeroed(first->object_count, sizeof(struct box));
    object_bounds_measure(&sequence->latest_bounds, first);
    sequence->object_ids = memory_zeroed(first->object_count, sizeof(uint16_t));
    for (size_t i = 0; i < first->object_count; i++) {
        sequence->object_bounds[i] = sequence->latest_bounds.boxes[i];
        sequence->object_ids[i] = (uint16_t)sequence->shots[0].setting.objects[i].id.value;
    }
}

static bool prepare_spin(struct sequence_state *sequence, struct error *err)
{
    const struct job *job = sequence->job;
    struct shot *unspun = &sequence->unspun;
    if (job->frames.sequence != SEQUENCE_SPIN)
        return true;
    unspun->framed = memory_zeroed(job_view_count(job), sizeof *unspun->framed);
    if (!build_shot(sequence, unspun, 0, err))
        return false;
    sequence->pivot = camera_target(&(struct camera_request){.camera = job_view(job, 0).camera,
                                                             .framing = sequence->framings,
                                                             .scene = &unspun->scene,
                                                             .known = unspun->framed});
    if (job->frames.pivot.given)
        sequence->pivot = VEC3_OF(job->frames.pivot.value);
    return true;
}

static bool begin_opening(struct sequence_state *sequence, struct error *err)
{
    const struct job *job = sequence->job;
    sequence->framings = memory_zeroed(job_view_count(job), sizeof *sequence->framings);
    for (size_t i = 0; i < COUNT_OF(sequence->shots); i++)
        sequence->shots[i].framed =
            memory_zeroed(job_view_count(job), sizeof(struct framed_subject));
    bool sweeps = needs_sweep(sequence);
    sequence->opening = (struct sequence_opening){
        .stage = OPENING_READS_AHEAD,
        .next = sweeps || !sequence->first_drawn ? 0 : sequence->first_drawn - 1,
        .sweeps = sweeps};
    return (build_shot(sequence, &sequence->shots[0], 0, err) ||
            err->code == ERROR_MISSING_FILES) &&
           ask_for_surroundings(sequence, &job->scene, err) &&
           (job->frames.sequence != SEQUENCE_LIST || ask_for_originals(sequence, err));
}

static bool read_ahead(struct sequence_state *sequence, struct error *err)
{
    const struct job_frames *frames = &sequence->job->frames;
    struct sequence_opening *opening = &sequence->opening;
    if (frames->sequence == SEQUENCE_LIST && opening->next < frames->count)
        return ask_for_listed_frame(sequence, &frames->list[opening->next++], err);
    if (opening->optional > MOST_READ_AHEAD)
        ask_for_named_files(sequence);
    if (opening->changed_assets)
        start_afresh(sequence);
    if (!files_check_complete(sequence->library->files, NULL, err) ||
        !build_shot(sequence, &sequence->shots[0], 0, err) || !count_frames(sequence, err))
        return false;
    warn_if_nothing_moves(sequence);
    note_first_objects(sequence);
    bool sweeps = opening->sweeps && sequence->frame_count > 1;
    *opening = (struct sequence_opening){.stage = OPENING_SWEEPS, .next = 1};
    if (sweeps)
        begin_sweep(sequence);
    return true;
}

static bool sweep(struct sequence_state *sequence, struct error *err)
{
    struct sequence_opening *opening = &sequence->opening;
    size_t last = sequence->frame_count - 1;
    if (opening->next <= opening->sweep_steps)
        return sweep_frame(sequence, opening->next++ * last / opening->sweep_steps, err);
    opening->stage = OPENING_IS_DONE;
    release_shot(&sequence->shots[1]);
    /* A list that starts later must not load the first frame's textures. */
    bool starts_later = sequence->first_drawn && sequence->job->frames.sequence == SEQUENCE_LIST;
    if (opening->changed_assets || starts_later)
        start_afresh(sequence);
    struct shot *first = &sequence->shots[0];
    return starts_later || (build_shot(sequence, first, 0, err) &&
                            load_textures(sequence, first, 0, err) && prepare_spin(sequence, err));
}

bool sequence_open_further(struct sequence_state *sequence, struct error *err)
{
    if (sequence->opening.stage == OPENING_BEGINS)
        return begin_opening(sequence, err);
    return sequence->opening.stage == OPENING_READS_AHEAD ? read_ahead(sequence, err)
                                                          : sweep(sequence, err);
}

/* Starting afresh costs a build of the whole scene, so it waits until a good part of the cache is
 * held. What is held counts towards the cache's size, and so takes no further memory. */
void sequence_begin_frame(struct sequence_state *sequence)
{
    const struct cache_hold *hold = &sequence->library->hold;
    if (sequence->job->frames.sequence != SEQUENCE_LIST)
        return;
    if (sequence->frames_held > 0)
        library_let_go(sequence->library);
    if (sequence->frames_held == 1)
        sequence->first_held_bytes = hold->bytes;
    if (sequence->frames_held > 1 &&
        hold->bytes - sequence->first_held_bytes > hold->cache->capacity / 4)
        start_afresh(sequence);
    sequence->frames_held++;
}

bool sequence_make_room(struct sequence_state *sequence)
{
    if (sequence->job->frames.sequence != SEQUENCE_LIST ||
        !library_is_past_a_limit(sequence->library))
        return false;
    start_afresh(sequence);
    sequence->frames_held = 1;
    return true;
}

void sequence_release(struct sequence_state *sequence)
{
    library_drop_requests(sequence->library);
    for (size_t i = 0; i < COUNT_OF(sequence->shots); i++) {
        release_shot(&sequence->shots[i]);
        free(sequence->shots[i].framed);
    }
    release_shot(&sequence->unspun);
    free(sequence->unspun.framed);
    free(sequence->framings);
    free(sequence->swept);
    free(sequence->object_bounds);
    free(sequence->object_ids);
    object_bounds_release(&sequence->latest_bounds);
}

static bool boxes_equal(struct box a, struct box b)
{
    return a.min.x == b.min.x && a.min.y == b.min.y && a.min.z == b.min.z && a.max.x == b.max.x &&
           a.max.y == b.max.y && a.max.z == b.max.z;
}

static bool has_moved(struct sequence_state *sequence, size_t object)
{
    const struct shot *shot = &sequence->shots[0];
    object_bounds_measure_one(&sequence->latest_bounds, &shot->scene, object);
    return shot->setting.objects[object].id.value != sequence->object_ids[object] ||
           !boxes_equal(sequence->latest_bounds.boxes[object], sequence->object_bounds[object]);
}

bool *sequence_moved_objects(struct sequence_state *sequence, size_t index)
{
    const struct job_frames *frames = &sequence->job->frames;
    const struct shot *shot = &sequence->shots[0];
    bool *moved = memory_zeroed(shot->scene.object_count, sizeof *moved);
    bool posed = shot->scene.any_animated && frames->sequence != SEQUENCE_TURNTABLE;
    bool spins = frames->sequence == SEQUENCE_SPIN;
    for (size_t i = 0; (posed || spins) && i < shot->scene.object_count; i++)
        moved[i] = (spins || shot->setting.objects[i].model) && has_moved(sequence, i);
    for (size_t i = 0; shot->scene.any_parented && i < shot->scene.object_count; i++)
        if (shot->setting.objects[i].parent)
            moved[i] = has_moved(sequence, i);
    for (int i = 0; i < 2 && frames->sequence == SEQUENCE_LIST; i++) {
        const struct job_frame *frame = &frames->list[i ? index : 0];
        for (size_t k = 0; k < frame->change_count; k++)
            moved[frame->changes[k].place] = has_moved(sequence, frame->changes[k].place);
    }
    return moved;
}

/* The ground stays put while objects move. But other models are another scene, with its own. */
static void place_ground(struct sequence_state *sequence, struct shot *shot)
{
    struct scene *scene = &shot->scene;
    struct box bounds = box_empty();
    for (size_t i = 0; shot->setting.ground.enabled && i < scene->object_count; i++) {
        if (shot->setting.objects[i].shadow_catcher.value)
            continue;
        bounds = box_union(bounds, sequence->swaps_objects ? scene_object_bounds(scene, i)
                                   : sequence->swept       ? sequence->swept[i]
                                                           : sequence->object_bounds[i]);
    }
    scene->ground = ground_of(&shot->setting, bounds);
    if (sequence->job->frames.sequence == SEQUENCE_SPIN) {
        sequence->unspun.scene.ground = scene->ground;
        scene->unspun = &sequence->unspun.scene;
        scene->spin = shot->spin;
    }
    if (sequence->ground_changes)
        forget_framing(sequence, shot, false);
}

const struct shot *sequence_shot(struct sequence_state *sequence, int slot, size_t index,
                                 size_t view, struct error *err)
{
    const struct job *job = sequence->job;
    struct shot *shot = &sequence->shots[slot];
    if (!build_shot(sequence, shot, index, err) || !load_textures(sequence, shot, index, err))
        return NULL;
    place_ground(sequence, shot);
    struct shot *placing = job->frames.sequence == SEQUENCE_SPIN ? &sequence->unspun : shot;
    struct camera_request request = {.camera = job_frame_camera(job, index, view),
                                     .width = job_view(job, view).width,
                                     .height = job_view(job, view).height,
                                     .framing = &sequence->framings[view],
                                     .scene = &placing->scene,
                                     .drawn = &shot->scene,
                                     .known = &placing->framed[view]};
    if (job->frames.sequence == SEQUENCE_TURNTABLE)
        request.turn = turn_of(job, index);
    bool ok = camera_resolve(&shot->view, &request, sequence->library->warnings, err) &&
              scene_round_shapes(&shot->scene, &shot->view, sequence->library, err);
    return ok ? shot : NULL;
}
