#include "clients/deferctl/render/model_list.h"

#include "base/memory.h"
#include "base/paths.h"
#include "base/string_set.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/terminal.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>

static void add_model(struct model_list *list, struct string_set *seen, const char *path,
                      size_t below)
{
    char *folder = memory_printf("%.*s.", (int)(name_base(path) - path), path);
    char *real = realpath(folder, NULL);
    char *identity = memory_printf("%s/%s", real ? real : folder, name_base(path));
    free(real);
    free(folder);
    if (string_set_add(seen, identity) < list->count) {
        free(identity);
        return;
    }
    list->items =
        memory_reserve(list->items, &list->capacity, list->count + 1, sizeof *list->items);
    list->items[list->count++] =
        (struct listed_model){memory_printf("%s", path), identity, .below = below};
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void search_folder(struct model_list *list, struct string_set *seen, const char *folder)
{
    FTS *walk = fts_open((char *const[]){(char *)folder, NULL}, FTS_LOGICAL, compare_entries);
    if (!walk)
        memory_exhausted();
    size_t before = list->count;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_level > 0 && entry->fts_name[0] == '.') {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
            say(stderr, "deferctl: %s: %s", entry->fts_path, strerror(entry->fts_errno));
            list->unreadable++;
        } else if (name_is_model(entry->fts_name) &&
                   (entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE ||
                    entry->fts_info == FTS_NS)) {
            const char *below = entry->fts_path + strlen(folder);
            add_model(list, seen, entry->fts_path, strlen(below + strspn(below, "/")));
        }
    }
    fts_close(walk);
    if (list->count == before && before)
        say(stderr, "deferctl: warning: %s adds no model", folder);
}

/* Each odd level adds the model's suffix, and each even one a folder in its place. */
static char *name_at_level(const struct listed_model *model, int level)
{
    const char *name = model->path + strlen(model->path) - model->below;
    int folders = level / 2;
    if (folders) {
        for (const char *at = name; *at; at++)
            folders += *at == '/';
        name = model->identity + strlen(model->identity);
        for (; name > model->identity + 1; name--)
            if (name[-1] == '/' && (folders-- == 0 || strncmp(name - 2, "./", 2) == 0))
                break;
    }
    size_t dropped = level % 2 ? 0 : strlen(name_extension(name));
    return memory_printf("%.*s", (int)(strlen(name) - dropped), name);
}

/* Marks the models whose names are not theirs alone. */
static bool find_namesakes(const struct model_list *list, bool *shared)
{
    struct string_set names = {0};
    size_t *owners = memory_zeroed(list->count, sizeof *owners);
    for (size_t i = 0; i < list->count; i++) {
        size_t known = names.count, place = string_set_add(&names, list->items[i].name);
        shared[i] = place < known;
        if (shared[i])
            shared[owners[place]] = true;
        owners[place] = i;
    }
    bool any = names.count < list->count;
    free(owners);
    string_set_release(&names);
    return any;
}

static bool choose_names(struct model_list *list, struct error *err)
{
    enum { MOST_LEVELS = 128 };
    bool *shared = memory_zeroed(list->count, sizeof *shared), any = false;
    int *levels = memory_zeroed(list->count, sizeof *levels);
    for (size_t i = 0; i < list->count; i++)
        list->items[i].name = name_at_level(&list->items[i], 0);
    for (int round = 0; round < MOST_LEVELS && (any = find_namesakes(list, shared)); round++)
        for (size_t i = 0; i < list->count; i++) {
            if (!shared[i])
                continue;
            free(list->items[i].name);
            list->items[i].name = name_at_level(&list->items[i], ++levels[i]);
        }
    for (size_t i = 0; i < list->count && !any; i++)
        if (levels[i])
            say(stderr, "deferctl: %s: warning: another model has its name, so it is called %s",
                list->items[i].path, list->items[i].name);
    free(levels);
    free(shared);
    return !any || FAIL(err, ERROR_LOCAL, "two of the models would be written to one file");
}

bool model_list_fill(struct model_list *list, const char *const *paths, size_t count,
                     struct error *err)
{
    struct string_set seen = {0};
    for (size_t i = 0; i < count; i++) {
        if (disk_is_folder(paths[i]))
            search_folder(list, &seen, paths[i]);
        else
            add_model(list, &seen, paths[i], strlen(name_base(paths[i])));
    }
    string_set_release(&seen);
    if (!list->count)
        return FAIL(err, ERROR_LOCAL,
                    "%s: no model is in this folder (glTF, OBJ, PLY, STL, FBX, Collada or URDF)",
                    paths[0]);
    return choose_names(list, err);
}

void model_list_release(struct model_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].path);
        free(list->items[i].identity);
        free(list->items[i].name);
    }
    free(list->items);
    *list = (struct model_list){0};
}
