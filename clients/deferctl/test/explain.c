#include "clients/deferctl/test/explain.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_NAMED = 4 };

/* The words of a list; only the first few are kept. */
struct list {
    const char *words[LAYER_COUNT];
    size_t count;
};

static void list_add(struct list *list, const char *word)
{
    if (list->count < COUNT_OF(list->words))
        list->words[list->count] = word;
    list->count++;
}

static void put_list(FILE *out, const struct list *list, size_t most)
{
    for (size_t i = 0; i < list->count && i < most; i++)
        fprintf(out, "%s%s", i == 0 ? "" : i + 1 == list->count ? " and " : ", ", list->words[i]);
    if (list->count > most)
        fprintf(out, " and %zu more", list->count - most);
}

static size_t changed_in(const struct subject *subject, enum layer first, enum layer last)
{
    size_t pixels = 0;
    for (enum layer layer = first; layer <= last; layer++)
        pixels += subject->changed[layer];
    return pixels;
}

struct ranked {
    size_t place, pixels;
};

static int most_pixels_first(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return a->pixels != b->pixels ? (a->pixels < b->pixels) - (a->pixels > b->pixels)
                                  : (a->place > b->place) - (a->place < b->place);
}

static void put_subjects(FILE *out, const struct changes *changes, enum layer first,
                         enum layer last)
{
    size_t count = changes->names.count;
    struct ranked *ranking = memory_zeroed(count, sizeof *ranking);
    for (size_t i = 0; i < count; i++)
        ranking[i] = (struct ranked){i, changed_in(&changes->subjects[i], first, last)};
    qsort(ranking, count, sizeof *ranking, most_pixels_first);
    struct list names = {0};
    for (size_t i = 0; i < count && ranking[i].pixels; i++)
        list_add(&names, changes->names.items[ranking[i].place]);
    put_list(out, &names, MOST_NAMED);
    free(ranking);
}

static void put_events(FILE *out, const struct changes *changes)
{
    static const char *const verbs[] = {"moved", "appeared", "disappeared"};
    struct list lists[COUNT_OF(verbs)] = {0};
    for (size_t i = 0; i < changes->names.count; i++) {
        const struct subject *subject = &changes->subjects[i];
        bool before = subject->objects[BEFORE], after = subject->objects[AFTER];
        if (subject->moved || before != after)
            list_add(&lists[subject->moved ? 0 : after ? 1 : 2], changes->names.items[i]);
    }
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        put_list(out, &lists[i], MOST_NAMED);
        if (lists[i].count)
            fprintf(out, " %s; ", verbs[i]);
    }
}

static const char *layer_word(enum layer layer)
{
    const char *noun = layer_channel(layer)->compared.noun;
    return noun ? noun : layer_name(layer);
}

char *explain_changes(const struct changes *changes)
{
    struct list changed = {0}, unchanged = {0};
    for (enum layer layer = LAYER_ALBEDO; layer < LAYER_COUNT; layer++)
        if (changes->changed[layer] || layer <= LAYER_DEPTH)
            list_add(changes->changed[layer] ? &changed : &unchanged, layer_word(layer));
    struct text text;
    FILE *out = text_start(&text);
    put_events(out, changes);
    if (changed.count) {
        put_list(out, &changed, LAYER_COUNT);
        fputs(" changed on ", out);
        put_subjects(out, changes, LAYER_ALBEDO, LAYER_COUNT - 1);
    } else {
        fputs("lighting or effects: color changed on ", out);
        put_subjects(out, changes, LAYER_COLOR, LAYER_COLOR);
    }
    if (unchanged.count) {
        fputs("; ", out);
        put_list(out, &unchanged, LAYER_COUNT);
        fputs(" did not", out);
    }
    return text_finish(&text);
}

static void add_line(struct string_set *lines, char *line)
{
    string_set_add(lines, line);
    free(line);
}

void explain_details(const struct changes *changes, const struct recording *recording,
                     struct string_set *details)
{
    if (recording->frame_count > 1)
        add_line(details,
                 memory_printf("%zu of %zu frames, first frame %zu", changes->failed_frames,
                               recording->frame_count, changes->first_failed_frame));
    double pixels = (double)recording->width * recording->height * (double)changes->failed_frames;
    for (enum layer layer = 0; layer < LAYER_COUNT; layer++) {
        if (!changes->changed[layer])
            continue;
        struct text text;
        fprintf(text_start(&text), "%s: %zu pixels (%.3g%%) on ", layer_name(layer),
                changes->changed[layer], 100 * (double)changes->changed[layer] / pixels);
        put_subjects(text.out, changes, layer, layer);
        add_line(details, text_finish(&text));
    }
}

static bool members_agree(const cJSON *a, const cJSON *b, const char *key)
{
    return values_agree(cJSON_GetObjectItem(a, key), cJSON_GetObjectItem(b, key));
}

static double pose_at(const cJSON *camera, int row, int column)
{
    const cJSON *rows = cJSON_GetObjectItem(camera, "pose");
    return cJSON_GetNumberValue(cJSON_GetArrayItem(cJSON_GetArrayItem(rows, row), column));
}

static char *describe_move(const cJSON *a, const cJSON *b)
{
    double metres = 0, trace = 0; /* of the rotation from one to the other */
    for (int row = 0; row < 3; row++) {
        metres = hypot(metres, pose_at(a, row, 3) - pose_at(b, row, 3));
        for (int column = 0; column < 3; column++)
            trace += pose_at(a, row, column) * pose_at(b, row, column);
    }
    double degrees = acos(fmax(-1, fmin(1, (trace - 1) / 2))) * 180 / M_PI;
    return memory_printf("the camera moved by %.3g m and turned by %.1f degrees", metres, degrees);
}

/* `near` and `far` follow the scene unless the job fixes them, so they are not compared. */
char *explain_camera(const struct recording *before, const struct recording *after)
{
    for (size_t frame = 0; frame < before->frame_count; frame++) {
        const cJSON *a = before->cameras[frame], *b = after->cameras[frame];
        if (!members_agree(a, b, "pose") || !members_agree(a, b, "axes"))
            return describe_move(a, b);
        if (!members_agree(a, b, "intrinsics") || !members_agree(a, b, "ortho_height"))
            return memory_printf("the camera's lens changed");
    }
    return NULL;
}
