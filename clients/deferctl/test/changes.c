#include "clients/deferctl/test/changes.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_SHOWN_FRAMES = 3,
    COLOR_REACH = 2 /* the pixels by which a smoothed edge spreads a change of the surface */
};

struct search {
    struct changes *changes;
    const struct recording *recordings[2];
    size_t frame;
    bool frame_failed;
    /* Of this frame. An owner is the place of an object in `subjects`, and a node that of the node
     * if it is known, or else the owner's. */
    struct plane owners[2], nodes[2], depths[2];
    bool *recolored; /* pixels where `color` fails, and so far no other layer near them */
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

static void take_listed_bounds(struct subjects *subjects, enum side side, const cJSON *listed)
{
    const cJSON *object = NULL;
    cJSON_ArrayForEach (object, listed) {
        double index = member_number(object, "index");
        if (index >= 0 && index < (double)subjects->object_counts[side])
            subjects->items[subjects->of_object[side][(size_t)index]].bounds[side] =
                cJSON_GetObjectItem(object, "bounds");
    }
}

static double extent_of(const cJSON *bounds, int axis)
{
    return cJSON_GetNumberValue(cJSON_GetArrayItem(cJSON_GetArrayItem(bounds, 1), axis)) -
           cJSON_GetNumberValue(cJSON_GetArrayItem(cJSON_GetArrayItem(bounds, 0), axis));
}

static bool sizes_agree(const cJSON *const bounds[2])
{
    double size = 0, change = 0;
    for (int axis = 0; axis < 3; axis++) {
        size += extent_of(bounds[BEFORE], axis);
        change += fabs(extent_of(bounds[BEFORE], axis) - extent_of(bounds[AFTER], axis));
    }
    return change <= 1e-4 * size;
}

/* A baseline that has only its first frame's bounds is compared by those. */
static void find_moves(struct search *search)
{
    struct subjects *subjects = &search->changes->subjects;
    struct subject *end = subjects->items + subjects->count;
    bool has_own_bounds = search->recordings[BEFORE]->frame_objects[search->frame];
    for (enum side side = BEFORE; side <= AFTER; side++) {
        for (struct subject *subject = subjects->items; subject < end; subject++)
            subject->bounds[side] = cJSON_GetObjectItem(subject->entries[side], "bounds");
        if (has_own_bounds)
            take_listed_bounds(subjects, side,
                               search->recordings[side]->frame_objects[search->frame]);
    }
    for (struct subject *subject = subjects->items; subject < end; subject++) {
        subject->moved_in_frame = subject->entries[BEFORE] && subject->entries[AFTER] &&
                                  !values_agree(subject->bounds[BEFORE], subject->bounds[AFTER]);
        subject->resized_in_frame = subject->moved_in_frame && !sizes_agree(subject->bounds);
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
            values[i] =
                (float)subject_with_id(&search->changes->subjects, side, (unsigned)values[i]);
    }
    return true;
}

static void release_planes(struct plane planes[2])
{
    plane_release(&planes[BEFORE]);
    plane_release(&planes[AFTER]);
}

static bool load_nodes(struct search *search, enum side side, struct error *err)
{
    const struct plane *owners = &search->owners[side];
    struct picture stored = {0};
    if (search->recordings[side]->nodes &&
        !recording_read(search->recordings[side], search->frame, LAYER_NODE, &stored, err))
        return false;
    search->nodes[side] = plane_create(owners->width, owners->height, 1);
    const uint32_t *of_node = search->changes->subjects.of_node[side];
    for (size_t i = 0; i < pixel_count(search); i++) {
        uint32_t node = stored.data ? of_node[picture_sample(&stored, i)] : 0;
        search->nodes[side].values[i] = node ? (float)node : owners->values[i];
    }
    picture_release(&stored);
    return true;
}

/* A baseline without nodes cannot tell one from another. */
static bool shows_the_same(const struct search *search, size_t pixel)
{
    const struct plane *planes = search->recordings[BEFORE]->nodes ? search->nodes : search->owners;
    return planes[BEFORE].values[pixel] == planes[AFTER].values[pixel];
}

/* Where something else shows now, the nearer of the two is the one that came or went. */
static struct subject *subject_at(const struct search *search, size_t pixel)
{
    bool was_nearer = search->depths[BEFORE].values[pixel] < search->depths[AFTER].values[pixel];
    enum side side = was_nearer && !shows_the_same(search, pixel) ? BEFORE : AFTER;
    return &search->changes->subjects.items[(size_t)search->nodes[side].values[pixel]];
}

/* The bounds come from no rasteriser: if they differ, a shift by one pixel is real. */
static void count_small_moves(const struct search *search, struct difference *depth)
{
    const struct subject *subjects = search->changes->subjects.items;
    for (size_t i = 0; i < pixel_count(search); i++) {
        if (depth->verdicts[i] == PIXEL_FORGIVEN &&
            subjects[subject_at(search, i)->whole].moved_in_frame) {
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

static void explain_color_near(struct search *search, size_t pixel)
{
    int width = search->owners->width, height = search->owners->height;
    int column = (int)(pixel % (size_t)width), row = (int)(pixel / (size_t)width);
    for (int y = row - COLOR_REACH; y <= row + COLOR_REACH; y++)
        for (int x = column - COLOR_REACH; x <= column + COLOR_REACH; x++)
            if (x >= 0 && x < width && y >= 0 && y < height)
                search->recolored[(size_t)y * width + x] = false;
}

static void count_pixels(struct search *search, enum layer layer, const uint8_t *verdicts)
{
    for (size_t i = 0; i < pixel_count(search); i++) {
        if (layer != LAYER_COLOR && verdicts[i] != PIXEL_SAME)
            explain_color_near(search, i);
        if (verdicts[i] != PIXEL_CHANGED)
            continue;
        struct subject *subject = subject_at(search, i);
        subject->changed[layer]++;
        if (layer == LAYER_COLOR)
            search->recolored[i] = true;
        else
            subject->changed_within[layer] += shows_the_same(search, i);
    }
}

static void note_failure(struct search *search, enum layer layer, const struct plane planes[2],
                         const struct difference *difference)
{
    struct changes *changes = search->changes;
    if (!search->frame_failed && changes->failed_frames++ == 0)
        changes->first_failed_frame = search->frame;
    search->frame_failed = true;
    for (size_t i = 0; i < changes->subjects.count; i++) {
        struct subject *subject = &changes->subjects.items[i];
        subject->moved |= subject->moved_in_frame;
        subject->resized |= subject->resized_in_frame;
    }
    changes->changed[layer] += difference->changed;
    count_pixels(search, layer, difference->verdicts);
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

static bool compare_frame(struct search *search, struct error *err)
{
    const struct recording *before = search->recordings[BEFORE];
    unsigned lobes = before->knows_lobes ? before->lobes | search->recordings[AFTER]->lobes : 0;
    search->frame_failed = false;
    search->recolored = memory_zeroed(pixel_count(search), sizeof *search->recolored);
    find_moves(search);
    bool ok = load_planes(search, LAYER_ID, search->owners, err) &&
              load_planes(search, LAYER_DEPTH, search->depths, err) &&
              load_nodes(search, BEFORE, err) && load_nodes(search, AFTER, err);
    for (enum layer layer = 0; ok && layer < LAYER_NODE; layer++)
        ok = (layer >= LAYER_FIRST_LOBE && !(layer_channel(layer)->lobes & lobes)) ||
             compare_layer(search, layer, err);
    for (size_t i = 0; ok && i < pixel_count(search); i++)
        if (search->recolored[i])
            subject_at(search, i)->changed_within[LAYER_COLOR]++;
    free(search->recolored);
    release_planes(search->owners);
    release_planes(search->nodes);
    release_planes(search->depths);
    return ok;
}

bool changes_find(struct changes *changes, const struct recording *before,
                  const struct recording *after, struct error *err)
{
    struct search search = {.changes = changes, .recordings = {before, after}};
    subjects_match(&changes->subjects, search.recordings);
    bool ok = true;
    for (; ok && search.frame < before->frame_count; search.frame++)
        ok = compare_frame(&search, err);
    return ok;
}

void changes_release(struct changes *changes)
{
    subjects_release(&changes->subjects);
    *changes = (struct changes){0};
}
