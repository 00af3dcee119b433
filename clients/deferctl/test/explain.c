#include "clients/deferctl/test/explain.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_NAMED = 4, MOST_CLAUSES = 4, MOST_LINES = 50 };

enum event { NO_EVENT, MOVED, RESIZED, APPEARED, DISAPPEARED, EVENT_COUNT };

static const char *const event_words[] = {"", "moved", "moved or changed size", "appeared",
                                          "disappeared"};

/* What is said of one subject. */
struct finding {
    const char *name;
    size_t place, pixels;
    enum event event;
    uint64_t layers; /* a bit for each; `color` only where it is alone */
};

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

/* The layers besides `color` that have any. */
static uint64_t layers_with(const size_t pixels[LAYER_COUNT])
{
    uint64_t layers = 0;
    for (enum layer layer = LAYER_ALBEDO; layer < LAYER_COUNT; layer++)
        layers |= (uint64_t)(pixels[layer] > 0) << layer;
    return layers;
}

static enum event event_of(const struct subject *subject)
{
    bool before = subject->entries[BEFORE], after = subject->entries[AFTER];
    return before != after    ? after ? APPEARED : DISAPPEARED
           : subject->resized ? RESIZED
           : subject->moved   ? MOVED
                              : NO_EVENT;
}

/* What comes, goes or moves changes every layer along its outline, which needs no saying. */
static struct finding finding_of(const struct subjects *subjects, size_t place)
{
    const struct subject *subject = &subjects->items[place];
    struct finding finding = {subject->name, place, changed_in(subject, 0, LAYER_NODE),
                              event_of(subject), layers_with(subject->changed_within)};
    enum event of_whole = event_of(&subjects->items[subject->whole]);
    if (subject->whole != place &&
        (of_whole >= APPEARED || !subjects->knows_nodes || !layers_with(subject->changed)))
        finding.event = NO_EVENT;
    if (!finding.layers && !finding.event && (!of_whole || of_whole == RESIZED))
        finding.layers =
            subject->changed[LAYER_DEPTH] ? 1 << LAYER_DEPTH : layers_with(subject->changed);
    if (!finding.layers && subject->changed_within[LAYER_COLOR])
        finding.layers = 1 << LAYER_COLOR;
    return finding;
}

/* Changes of the surface come before those of the light on it, and large ones before small. */
static int weightiest_first(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    int order = (a->layers == 1 << LAYER_COLOR) - (b->layers == 1 << LAYER_COLOR);
    order = order ? order : (a->pixels < b->pixels) - (a->pixels > b->pixels);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

/* One for each subject. Free the result. */
static struct finding *findings_of(const struct subjects *subjects)
{
    struct finding *findings = memory_zeroed(subjects->count, sizeof *findings);
    for (size_t i = 0; i < subjects->count; i++)
        findings[i] = finding_of(subjects, i);
    qsort(findings, subjects->count, sizeof *findings, weightiest_first);
    return findings;
}

static void put_subjects(FILE *out, const struct subjects *subjects, enum layer layer)
{
    struct finding *ranking = memory_zeroed(subjects->count, sizeof *ranking);
    for (size_t i = 0; i < subjects->count; i++)
        ranking[i] = (struct finding){subjects->items[i].name, i,
                                      .pixels = subjects->items[i].changed[layer]};
    qsort(ranking, subjects->count, sizeof *ranking, weightiest_first);
    struct list names = {0};
    for (size_t i = 0; i < subjects->count && ranking[i].pixels; i++)
        list_add(&names, ranking[i].name);
    put_list(out, &names, MOST_NAMED);
    free(ranking);
}

static void put_layers(FILE *out, uint64_t layers)
{
    struct list words = {0};
    for (enum layer layer = 0; layer < LAYER_COUNT; layer++) {
        const char *noun = layer_channel(layer)->compared.noun;
        if (layers >> layer & 1)
            list_add(&words, noun ? noun : layer_name(layer));
    }
    put_list(out, &words, LAYER_COUNT);
}

struct sentence {
    struct text text;
    size_t events, clauses;
    bool is_short; /* of something that was found */
};

static FILE *next_part(struct sentence *sentence, size_t *count)
{
    fputs(sentence->events + sentence->clauses ? "; " : "", sentence->text.out);
    ++*count;
    return sentence->text.out;
}

static void put_events(struct sentence *sentence, const struct finding *findings, size_t count)
{
    for (enum event event = MOVED; event < EVENT_COUNT; event++) {
        struct list names = {0};
        for (size_t i = 0; i < count; i++)
            if (findings[i].event == event)
                list_add(&names, findings[i].name);
        if (!names.count)
            continue;
        put_list(next_part(sentence, &sentence->events), &names, MOST_NAMED);
        fprintf(sentence->text.out, " %s", event_words[event]);
        sentence->is_short |= names.count > MOST_NAMED;
    }
}

/* One clause for all that changed in the same way. Clears the findings' layers. */
static void put_clauses(struct sentence *sentence, struct finding *findings, size_t count,
                        bool surfaces_changed)
{
    size_t left_out = 0;
    for (size_t first = 0; first < count; first++) {
        uint64_t layers = findings[first].layers;
        left_out += layers && sentence->clauses == MOST_CLAUSES;
        if (!layers || left_out)
            continue;
        struct list names = {0};
        for (size_t i = first; i < count; i++)
            if (findings[i].layers == layers) {
                list_add(&names, findings[i].name);
                findings[i].layers = 0;
            }
        FILE *out = next_part(sentence, &sentence->clauses);
        if (layers == 1 << LAYER_COLOR)
            fputs(surfaces_changed ? "only " : "lighting or effects: ", out);
        put_layers(out, layers);
        fputs(" changed on ", out);
        put_list(out, &names, MOST_NAMED);
        sentence->is_short |= names.count > MOST_NAMED;
    }
    if (left_out)
        fprintf(sentence->text.out, "; %zu more changed", left_out);
    sentence->is_short |= left_out > 0;
}

static char *summarise(const struct changes *changes, bool *is_short)
{
    struct finding *findings = findings_of(&changes->subjects);
    struct sentence sentence = {0};
    FILE *out = text_start(&sentence.text);
    uint64_t changed = layers_with(changes->changed);
    uint64_t unchanged = (1 << LAYER_ALBEDO | 1 << LAYER_NORMAL | 1 << LAYER_DEPTH) & ~changed;
    put_events(&sentence, findings, changes->subjects.count);
    put_clauses(&sentence, findings, changes->subjects.count, changed);
    if (unchanged && sentence.clauses == 1) {
        fputs("; ", out);
        put_layers(out, unchanged);
        fputs(" did not", out);
    }
    free(findings);
    *is_short = sentence.is_short;
    return text_finish(&sentence.text);
}

char *explain_changes(const struct changes *changes)
{
    return summarise(changes, &(bool){false});
}

static void add_line(struct string_set *lines, char *line)
{
    string_set_add(lines, line);
    free(line);
}

static void add_subject_lines(const struct subjects *subjects, struct string_set *details)
{
    struct finding *findings = findings_of(subjects);
    size_t lines = 0;
    for (const struct finding *it = findings; it < findings + subjects->count; it++) {
        if (!(it->event || it->layers) || lines++ >= MOST_LINES)
            continue;
        struct text text;
        fprintf(text_start(&text), "%s: %s%s", it->name, event_words[it->event],
                it->event && it->layers ? "; " : "");
        put_layers(text.out, it->layers);
        fputs(it->layers ? " changed" : "", text.out);
        add_line(details, text_finish(&text));
    }
    if (lines > MOST_LINES)
        add_line(details, memory_printf("and %zu more", lines - MOST_LINES));
    free(findings);
}

void explain_details(const struct changes *changes, const struct recording *recording,
                     struct string_set *details)
{
    bool is_short = false;
    free(summarise(changes, &is_short));
    if (is_short)
        add_subject_lines(&changes->subjects, details);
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
        put_subjects(text.out, &changes->subjects, layer);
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
