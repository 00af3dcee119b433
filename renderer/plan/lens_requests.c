#include "renderer/plan/lens_requests.h"

enum { MOST_SIDE = 8192 };

struct listing {
    const struct plan_request *whole;
    struct lens_map *map;
    struct arena *arena;
    struct lens_request **end;
};

/* A picture of one sample stays as sharp as the data channels, and agrees with them. */
static bool is_filtered(const struct job *job, enum channel channel)
{
    return channel_is_lit(channel) &&
           (job->settings.samples > 1 || (channel == CHANNEL_COLOR && job->post_count));
}

/* The first effect whose result would differ from one part to the next, or NULL. */
static const char *wide_effect(const struct job *job)
{
    for (size_t i = 0; i < job->post_count; i++)
        if (job->post[i].effect != EFFECT_FXAA && job->post[i].effect != EFFECT_MOTION_BLUR)
            return effect_needs[job->post[i].effect].name;
    return NULL;
}

static const struct job_effect *finer_effects(const struct job *job, double pixel_size,
                                              struct arena *arena)
{
    struct job_effect *effects = ARENA_NEW(arena, struct job_effect, job->post_count);
    for (size_t i = 0; i < job->post_count; i++) {
        effects[i] = job->post[i];
        effects[i].radius = (effects[i].radius + 0.5) * pixel_size - 0.5;
    }
    return effects;
}

/* NULL for NULL. */
static const struct view *part_of(const struct view *camera, const struct lens_part *part,
                                  struct arena *arena)
{
    if (!camera)
        return NULL;
    struct view *view = ARENA_NEW(arena, struct view, 1);
    *view = lens_part_view(part, camera);
    return view;
}

static void add_part(struct listing *listing, struct lens_request entry, const struct job *some)
{
    const struct plan_request *whole = listing->whole;
    struct job *job = ARENA_NEW(listing->arena, struct job, 1);
    *job = *some;
    job->width = entry.part->pinhole.width;
    job->height = entry.part->pinhole.height;
    job->post = finer_effects(some, entry.part->pinhole.pixel_size, listing->arena);
    entry.request = *whole;
    entry.request.job = job;
    entry.request.needs = needs_of(job);
    entry.request.view = part_of(whole->view, entry.part, listing->arena);
    entry.request.next_view = part_of(whole->next_view, entry.part, listing->arena);
    entry.request.lens_map = entry.map;
    entry.request.lens_part = entry.part;
    if (!entry.request.needs.motion)
        entry.request.previous_scene = NULL;
    entry.request.previous_view = entry.request.needs.motion
                                      ? part_of(whole->previous_view, entry.part, listing->arena)
                                      : NULL;
    *listing->end = ARENA_NEW(listing->arena, struct lens_request, 1);
    **listing->end = entry;
    listing->end = &(*listing->end)->next;
}

static bool add_parts(struct listing *listing, bool filters, struct error *err)
{
    const struct job *job = listing->whole->job;
    struct job_output *outputs = ARENA_NEW(listing->arena, struct job_output, job->output_count);
    size_t *places = ARENA_NEW(listing->arena, size_t, job->output_count);
    struct job some = *job;
    some.outputs = outputs;
    some.output_count = 0;
    for (size_t i = 0; i < job->output_count; i++)
        if (is_filtered(job, job->outputs[i].channel) == filters) {
            places[some.output_count] = i;
            outputs[some.output_count++] = job->outputs[i];
        }
    if (!some.output_count)
        return true;

    struct needs needs = needs_of(&some);
    const char *wide = needs.effects ? wide_effect(job) : NULL;
    struct lens_cut cut = {!filters, !wide && (needs.ssao || needs.effects), !wide};
    int most_side = (int)lesser(listing->whole->can->max_side, MOST_SIDE);
    const struct lens_parts *parts = lens_map_cut(listing->map, cut, most_side);
    if (!parts)
        return FAIL(err, ERROR_INVALID_JOB,
                    "it stretches the image too much to be drawn; check the terms and their order");
    if (wide && parts->count > 1)
        return FAIL(err, ERROR_UNSUPPORTED,
                    "a view this wide or large is drawn in parts, whose seams %s would show; leave "
                    "that out of \"post\"",
                    wide);
    for (size_t i = 0; i < parts->count; i++)
        add_part(listing,
                 (struct lens_request){
                     .places = places, listing->map, &parts->items[i], .filters = filters},
                 &some);
    return true;
}

static bool check_sight(const struct lens_map *map, const struct view *view,
                        struct string_set *warnings, struct error *err)
{
    double share = (double)map->blind_pixels / view->width / view->height;
    if (share >= 1)
        return FAIL(err, ERROR_INVALID_JOB,
                    "no direction lands in the image; check the terms, their order, cx and cy");
    /* Without its path, since a warning for each of a list's frames would bury the others. */
    if (map->blind_pixels)
        warnings_add(warnings,
                     "intrinsics.distortion: the model %s before it reaches the image's corners, "
                     "so the pixels beyond are empty",
                     map->lens.step_count < LENS_STEPS ? "folds over" : "runs out of directions");
    return true;
}

const struct lens_request *lens_requests(const struct plan_request *whole, struct library *library,
                                         struct arena *arena, struct error *err)
{
    struct lens_request *first = NULL;
    struct listing listing = {whole, library_lens_map(library, whole->view), arena, &first};
    if (check_sight(listing.map, whole->view, library->warnings, err) &&
        add_parts(&listing, true, err) && add_parts(&listing, false, err))
        return first;
    error_set_path(err, "%s.distortion", whole->view->distortion->path);
    return NULL;
}
