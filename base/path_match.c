#include "base/path_match.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/paths.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unicase.h>
#include <uninorm.h>

enum { MOST_NAMED_RIVALS = 4 };

/* The better first, for a texture that was shipped in several formats but not the one named. */
static const char *const image_suffixes[] = {
    ".png", ".tga", ".tif", ".tiff", ".bmp", ".webp", ".jpg", ".jpeg", ".jfif", ".dds",
    ".psd", ".gif", ".ppm", ".pgm",  ".pbm", ".pnm",  ".hdr", ".exr",  ".ktx2", ".ktx",
};

static const char *const mesh_suffixes[] = {".stl", ".dae",  ".obj", ".ply",
                                            ".glb", ".gltf", ".fbx"};

/* Spelling */

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

/* One component without its escapes and padding, in one normal form. Free the result. */
static char *plain_spelling(const char *component, bool fold)
{
    char *text = memory_printf("%s", component);
    path_decode_percent(text);
    path_trim(text);
    if (!is_ascii(text)) {
        uint8_t *utf8 = (uint8_t *)path_to_utf8(text);
        size_t size = strlen((char *)utf8) + 1, ignored = 0;
        free(text);
        text = (char *)(fold ? u8_casefold(utf8, size, NULL, UNINORM_NFD, NULL, &ignored)
                             : u8_normalize(UNINORM_NFD, utf8, size, NULL, &ignored));
        free(utf8);
        if (!text)
            memory_exhausted();
    }
    /* MTL has no way to quote a blank, so exporters write an underscore for it. */
    for (char *c = text; fold && *c; c++)
        *c = (char)(*c == '_' ? ' ' : tolower((unsigned char)*c));
    return text;
}

/* These add up along a path. */
enum { SAME_BYTES = 0, SAME_TEXT = 1, SAME_LETTERS = 1000, DIFFERENT = -1 };

static bool spelt_alike(const char *a, const char *b, bool fold)
{
    char *plain_a = plain_spelling(a, fold), *plain_b = plain_spelling(b, fold);
    bool alike = strcmp(plain_a, plain_b) == 0;
    free(plain_a);
    free(plain_b);
    return alike;
}

static int spelling_distance(const char *a, const char *b)
{
    return strcmp(a, b) == 0          ? SAME_BYTES
           : !spelt_alike(a, b, true) ? DIFFERENT
           : spelt_alike(a, b, false) ? SAME_TEXT
                                      : SAME_LETTERS;
}

/* File names */

struct file_name {
    char *letters; /* folded; an image's are without its suffix */
    enum path_kind kind;
    size_t image_suffix; /* its place among image_suffixes */
};

static struct file_name file_name_of(const char *path)
{
    for (const char *separator; (separator = strpbrk(path, "/\\"));)
        path = separator + 1;
    struct file_name name = {plain_spelling(path, true), PATH_OTHER, 0};
    char *suffix = strrchr(name.letters, '.');
    if (!suffix)
        return name;
    name.kind = strcmp(suffix, ".mtl") == 0   ? PATH_MATERIALS
                : strcmp(suffix, ".bin") == 0 ? PATH_BUFFER
                                              : PATH_OTHER;
    for (size_t i = 0; i < COUNT_OF(mesh_suffixes); i++)
        if (strcmp(suffix, mesh_suffixes[i]) == 0)
            name.kind = PATH_MESH;
    for (size_t i = 0; i < COUNT_OF(image_suffixes); i++) {
        if (strcmp(suffix, image_suffixes[i]) == 0) {
            *suffix = '\0';
            return (struct file_name){name.letters, PATH_IMAGE, i};
        }
    }
    return name;
}

enum path_kind path_kind_of(const char *name)
{
    struct file_name file = file_name_of(name);
    free(file.letters);
    return file.kind;
}

uint64_t path_match_key(const char *name)
{
    struct file_name file = file_name_of(name);
    uint64_t key = 0xcbf29ce484222325 + file.kind; /* FNV-1a */
    for (const char *c = file.letters; *c; c++)
        key = (key ^ (unsigned char)*c) * 0x100000001b3;
    free(file.letters);
    return key;
}

/* Paths */

struct components {
    char *text; /* holds the items */
    char **items;
    long count;
};

/* Of `name` under `folder`, normalized. */
static struct components components_of(const char *folder, const char *name)
{
    char *inside = memory_printf("./%s/", folder);
    struct components path = {.text = path_join_reference(inside, name)};
    free(inside);
    path.items = memory_zeroed(strlen(path.text) / 2 + 1, sizeof *path.items);
    for (char *rest = path.text; rest && *rest;)
        path.items[path.count++] = strsep(&rest, "/");
    return path;
}

static void components_release(struct components *path)
{
    free(path->items);
    free(path->text);
}

/* How many of the folders that lead to `file` also lead to `folder`. */
static long shared_folders(const struct components *file, const struct components *folder)
{
    long count = 0;
    while (count < file->count - 1 && count < folder->count &&
           strcmp(file->items[count], folder->items[count]) == 0)
        count++;
    return count;
}

long path_common_tail(const char *a, const char *b)
{
    struct components first = components_of("", a), second = components_of("", b);
    long tail = 0;
    while (tail < first.count && tail < second.count &&
           spelling_distance(first.items[first.count - 1 - tail],
                             second.items[second.count - 1 - tail]) != DIFFERENT)
        tail++;
    components_release(&first);
    components_release(&second);
    return tail;
}

/* Ranking */

struct question {
    struct components folder, path; /* the model's, and the reference joined with it */
    long written;                   /* the components at the path's end that the reference gave */
    struct file_name name;
};

/* In the order in which they count. Less is better. */
enum { MOVED, UNMATCHED, STEPS_UP, OTHER_SUFFIX, STEPS_DOWN, SUFFIX, SPELLING, CRITERION_COUNT };

struct rank {
    long by[CRITERION_COUNT];
};

static int compare_ranks(const struct rank *a, const struct rank *b)
{
    for (int i = 0; i < CRITERION_COUNT; i++)
        if (a->by[i] != b->by[i])
            return a->by[i] < b->by[i] ? -1 : 1;
    return 0;
}

static struct rank rank_path(const struct question *question, const struct components *found,
                             size_t image_suffix)
{
    const struct components *wanted = &question->path;
    struct rank rank = {{0}};
    long tail = 0;
    for (; tail < wanted->count && tail < found->count; tail++) {
        int distance = spelling_distance(wanted->items[wanted->count - 1 - tail],
                                         found->items[found->count - 1 - tail]);
        if (distance == DIFFERENT && tail > 0) /* the file's own name may differ in its suffix */
            break;
        rank.by[SPELLING] += distance != DIFFERENT && tail < question->written ? distance : 0;
    }
    long shared = shared_folders(found, &question->folder);
    rank.by[MOVED] = tail != wanted->count || tail != found->count;
    rank.by[UNMATCHED] = tail < question->written ? question->written - tail : 0;
    rank.by[STEPS_UP] = question->folder.count - shared;
    rank.by[OTHER_SUFFIX] = image_suffix != question->name.image_suffix;
    rank.by[STEPS_DOWN] = found->count - 1 - shared;
    rank.by[SUFFIX] = (long)image_suffix;
    return rank;
}

/* Countless models call theirs "scene.bin", and another's would be drawn as shards. */
static bool is_a_neighbours_buffer(const struct question *question, const struct rank *rank)
{
    return question->name.kind == PATH_BUFFER && rank->by[MOVED] && rank->by[STEPS_UP] &&
           rank->by[STEPS_DOWN] && rank->by[UNMATCHED] == question->written - 1;
}

/* False if `name` cannot be meant. */
static bool rank_name(const struct question *question, const char *name, struct rank *rank)
{
    struct file_name file = file_name_of(name);
    bool fits =
        file.kind == question->name.kind && strcmp(file.letters, question->name.letters) == 0;
    free(file.letters);
    if (!fits)
        return false;
    struct components found = components_of("", name);
    *rank = rank_path(question, &found, file.image_suffix);
    components_release(&found);
    return !is_a_neighbours_buffer(question, rank);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static char *describe_rivals(const char **rivals, size_t count)
{
    qsort(rivals, count, sizeof *rivals, compare_names);
    struct buffer text = {0};
    buffer_printf(&text, "no such file, and these fit equally well:");
    for (size_t i = 0; i < count && i < MOST_NAMED_RIVALS; i++) {
        char *name = path_normalize(rivals[i]);
        buffer_printf(&text, "%s %s", i ? "," : "", name);
        free(name);
    }
    if (count > MOST_NAMED_RIVALS)
        buffer_printf(&text, " and %zu more", count - MOST_NAMED_RIVALS);
    buffer_append(&text, "", 1);
    return (char *)text.data;
}

const char *path_match(const char *reference, const char *folder, const char *const *names,
                       size_t count, char **doubt)
{
    struct question question = {.folder = components_of(folder, ""),
                                .path = components_of(folder, reference),
                                .name = file_name_of(reference)};
    question.written = question.path.count - shared_folders(&question.path, &question.folder);
    const char **best = memory_zeroed(count, sizeof *best);
    size_t best_count = 0;
    struct rank best_rank = {{0}}, rank;
    for (size_t i = 0; i < count; i++) {
        if (!rank_name(&question, names[i], &rank))
            continue;
        int order = best_count ? compare_ranks(&rank, &best_rank) : -1;
        if (order < 0) {
            best_rank = rank;
            best_count = 0;
        }
        if (order <= 0)
            best[best_count++] = names[i];
    }
    const char *match = best_count == 1 ? best[0] : NULL;
    *doubt = best_count > 1 ? describe_rivals(best, best_count) : NULL;
    free(best);
    free(question.name.letters);
    components_release(&question.path);
    components_release(&question.folder);
    return match;
}
