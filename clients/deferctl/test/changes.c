#include "clients/deferctl/test/changes.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { ID_COUNT = UINT16_MAX + 1, MOST_SHOWN_FRAMES = 3 };

struct search {
    struct changes *changes;
    const struct recording *recordings[2];
    uint32_t *subject_of_id[2];
    size_t *subject_of_object[2], object_counts[2]; /* by their places in the manifests */
    size_t subject_capacity;
    size_t frame;
    bool frame_failed;
    struct plane owners[2], depths[2]; /* of this frame; an owner is a place in `subjects` */
};

bool values_agree(const cJSON *a, const cJSON *b)
{
    if (cJSON_IsNumber(a) && cJSON_IsNumber(b))
        return fabs(a->valuedouble - b->valuedouble) <= 1e-6 * fmax(1, fabs(a->valuedouble));
    if (!a || !b || !a->child || !b->child)
        return a == b || cJSON_Compare(a, b, true);
    const cJSON *in_a = a->child, *in_b = b->child;
    for (; in_a && in_b; in_a = in_a->next, in_b = in_b->next)
        if (!values_agree(in_a, in_a->string ? cJSON_GetObjectItem(b, in_a->string) : in_b))
            return false;
    return !in_a && !in_b;
}

/* Takes `name`. */
static size_t subject_named(struct search *search, char *name)
{
    struct changes *changes = search->changes;
    size_t count = changes->names.count, place = string_set_add(&changes->names, name);
    free(name);
    if (place == count) {
        changes->subjects = memory_reserve(changes->subjects, &search->subject_capacity, count + 1,
                                           sizeof *changes->subjects);
        changes->subjects[place] = (struct subject){0};
    }
    return place;
}

static size_t subject_with_id(struct search *search, enum side side, unsigned id)
{
    uint32_t *subject = &search->subject_of_id[side][id];
    if (id && !*subject)
        *subject = (uint32_t)subject_named(search, memory_printf("object %u", id));
    return *subject;
}

/* Objects are matched by name, so that their order and ids may change; nameless ones by id. */
static void match_objects(struct search *search)
{
    struct changes *changes = search->changes;
    subject_named(search, memory_printf("the background"));
    for (enum side side = BEFORE; side <= AFTER; side++) {
        search->subject_of_id[side] = memory_zeroed(ID_COUNT, sizeof(uint32_t));
        const cJSON *objects = cJSON_GetObjectItem(search->recordings[side]->manifest, "objects");
        search->subject_of_object[side] =
            memory_zeroed((size_t)cJSON_GetArraySize(objects), sizeof(size_t));
        const cJSON *object = NULL;
        cJSON_ArrayForEach (object, objects) {
            size_t index = search->object_counts[side]++;
            double id = member_number(object, "id");
            if (!(id >= 1 && id < ID_COUNT))
                continue;
            const char *name = member_text(object, "name");
            size_t place = name[0] ? subject_named(search, memory_printf("`%s`", name))
                                   : subject_with_id(search, side, (unsigned)id);
            search->subject_of_id[side][(unsigned)id] = (uint32_t)place;
            search->subject_of_object[side][index] = place;
            changes->subjects[place].objects[side] = object;
        }
    }
}

static void take_listed_bounds(struct search *search, enum side side, const cJSON *listed)
{
    const cJSON *object = NULL;
    cJSON_ArrayForEach (object, listed) {
        double index = member_number(object, "index");
        if (index >= 0 && index < (double)search->object_counts[side])
            search->changes->subjects[search->subject_of_object[side][(size_t)index]].bounds[side] =
                cJSON_GetObjectItem(object, "bounds");
    }
}

/* A baseline that has only its first frame's bounds is compared by those. */
static void find_moves(struct search *search)
{
    struct changes *changes = search->changes;
    bool has_own_bounds = search->recordings[BEFORE]->frame_objects[search->frame];
    for (enum side side = BEFORE; side <= AFTER; side++) {
        for (size_t i = 0; i < changes->names.count; i++)
            changes->subjects[i].bounds[side] =
                cJSON_GetObjectItem(changes->subjects[i].objects[side], "bounds");
        if (has_own_bounds)
            take_listed_bounds(search, side,
                               search->recordings[side]->frame_objects[search->frame]);
    }
    for (size_t i = 0; i < changes->names.count; i++) {
        struct subject *subject = &changes->subjects[i];
        subject->moved_in_frame = subject->objects[BEFORE] && subject->objects[AFTER] &&
                                  !values_agree(subject->bounds[BEFORE], subject->bounds[AFTER]);
    }
}

static size_t pixel_count(const struct search *search)
{
    return (size_t)search->recordings[BEFORE]->width * search->recordings[BEFORE]->height;
}

static bool load_planes(struct search *search, enum layer layer, struct plane planes[2],
                        struct error *err)
{
    for (enum side side = BEFORE; side <= AFTER; side++) {
        struct picture stored = {0};
        if (!recording_read(search->recordings[side], search->frame, layer, &stored, err))
            return false;
        planes[side] = layer_plane(layer, &stored);
        picture_release(&stored);
        float *values = planes[side].values;
        for (size_t i = 0; layer == LAYER_ID && i < pixel_count(search); i++)
            values[i] = (float)subject_with_id(search, side, (unsigned)values[i]);
    }
    return true;
}

static void release_planes(struct plane planes[2])
{
    plane_release(&planes[BEFORE]);
    plane_release(&planes[AFTER]);
}

/* Where another object shows now, the nearer of the two is the one that came or went. */
static struct subject *subject_at(const struct search *search, size_t pixel)
{
    bool was_nearer = search->depths[BEFORE].values[pixel] < search->depths[AFTER].values[pixel];
    return &search->changes
                ->subjects[(size_t)search->owners[was_nearer ? BEFORE : AFTER].values[pixel]];
}

/* The bounds come from no rasteriser: if they differ, a shift by one pixel is real. */
static void count_small_moves(const struct search *search, struct difference *depth)
{
    for (size_t i = 0; i < pixel_count(search); i++) {
        if (depth->verdicts[i] == PIXEL_FORGIVEN && subject_at(search, i)->moved_in_frame) {
            depth->verdicts[i] = PIXEL_CHANGED;
            depth->changed++;
        }
    }
}

static void gallery_add(struct outcome *gallery, const char *title, enum layer layer,
                        const struct plane planes[2], const struct difference *difference)
{
    gallery->exhibits = memory_reserve(gallery->exhibits, &gallery->exhibit_capacity,
                                       gallery->exhibit_count + 1, sizeof *gallery->exhibits);
    struct exhibit *exhibit = &gallery->exhibits[gallery->exhibit_count++];
    *exhibit = (struct exhibit){.title = memory_printf("%s", title)};
    struct picture drawn[2];
    layer_draw(layer, planes, drawn);
    picture_encode(&drawn[BEFORE], true, &exhibit->before);
    picture_encode(&drawn[AFTER], true, &exhibit->after);
    if (difference) {
        struct picture marked = difference_draw(difference, &drawn[BEFORE]);
        picture_encode(&marked, true, &exhibit->difference);
        picture_release(&marked);
    }
    picture_release(&drawn[BEFORE]);
    picture_release(&drawn[AFTER]);
}

bool gallery_add_pictures(struct outcome *gallery, const struct recording *before,
                          const struct recording *after, size_t frame, struct error *err)
{
    struct search search = {.recordings = {before, after}, .frame = frame};
    struct plane planes[2] = {0};
    bool ok = load_planes(&search, LAYER_COLOR, planes, err);
    if (ok)
        gallery_add(gallery, layer_name(LAYER_COLOR), LAYER_COLOR, planes, NULL);
    release_planes(planes);
    return ok;
}

static void note_failure(struct search *search, enum layer layer, const struct plane planes[2],
                         const struct difference *difference)
{
    struct changes *changes = search->changes;
    if (!search->frame_failed && changes->failed_frames++ == 0)
        changes->first_failed_frame = search->frame;
    search->frame_failed = true;
    for (size_t i = 0; i < changes->names.count; i++)
        changes->subjects[i].moved |= changes->subjects[i].moved_in_frame;
    changes->changed[layer] += difference->changed;
    for (size_t i = 0; i < pixel_count(search); i++)
        if (difference->verdicts[i] == PIXEL_CHANGED)
            subject_at(search, i)->changed[layer]++;
    if (!changes->gallery || changes->failed_frames > MOST_SHOWN_FRAMES)
        return;
    char frame[32] = "";
    if (search->recordings[BEFORE]->frame_count > 1)
        snprintf(frame, sizeof frame, ", frame %zu", search->frame);
    char *title = memory_printf("%s%s%s", layer_name(layer), frame, changes->gallery_title);
    gallery_add(changes->gallery, title, layer, planes, difference);
    free(title);
}

static bool compare_layer(struct search *search, enum layer layer, struct error *err)
{
    struct plane loaded[2] = {0};
    struct plane *planes = layer == LAYER_ID      ? search->owners
                           : layer == LAYER_DEPTH ? search->depths
                                                  : loaded;
    bool ok = planes != loaded || load_planes(search, layer, loaded, err);
    if (ok) {
        struct sensitivity sensitivity = layer_sensitivity(layer);
        struct difference difference =
            compare_planes(&planes[BEFORE], &planes[AFTER], &sensitivity);
        if (layer == LAYER_DEPTH)
            count_small_moves(search, &difference);
        if (difference_exceeds(&difference, search->changes->tolerance))
            note_failure(search, layer, planes, &difference);
        difference_release(&difference);
    }
    release_planes(loaded);
    return ok;
}

bool changes_find(struct changes *changes, const struct recording *before,
                  const struct recording *after, struct error *err)
{
    struct search search = {.changes = changes, .recordings = {before, after}};
    match_objects(&search);
    unsigned lobes = before->knows_lobes ? before->lobes | after->lobes : 0;
    bool ok = true;
    for (; ok && search.frame < before->frame_count; search.frame++) {
        search.frame_failed = false;
        find_moves(&search);
        ok = load_planes(&search, LAYER_ID, search.owners, err) &&
             load_planes(&search, LAYER_DEPTH, search.depths, err);
        for (enum layer layer = 0; ok && layer < LAYER_COUNT; layer++)
            ok = (layer >= LAYER_FIRST_LOBE && !(layer_channel(layer)->lobes & lobes)) ||
                 compare_layer(&search, layer, err);
        release_planes(search.owners);
        release_planes(search.depths);
    }
    for (enum side side = BEFORE; side <= AFTER; side++) {
        free(search.subject_of_id[side]);
        free(search.subject_of_object[side]);
    }
    return ok;
}

void changes_release(struct changes *changes)
{
    string_set_release(&changes->names);
    free(changes->subjects);
    *changes = (struct changes){0};
}
