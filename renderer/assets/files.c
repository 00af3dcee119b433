#include "renderer/assets/files.h"

#include "base/memory.h"
#include "base/paths.h"
#include "renderer/assets/file_assets.h"
#include "renderer/assets/file_uploads.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct file_set *files_create(const struct job *job, const struct file_locations *locations,
                              const struct limits *limits)
{
    struct file_set *files = memory_zeroed(1, sizeof *files);
    *files = (struct file_set){.job = job, .locations = locations, .limits = limits, .assets = -1};
    return files;
}

void files_destroy(struct file_set *files)
{
    if (!files)
        return;
    if (files->assets >= 0)
        close(files->assets);
    keep_or_release_listing(&files->listing);
    string_set_release(&files->questions);
    string_set_release(&files->wanted);
    arena_release(&files->arena);
    free(files->entries);
    free(files);
}

static void look_up_name(struct file_set *files, struct entry *entry)
{
    const char *name = entry->file.name;
    bool listed = listed_as(files, name);
    if (listed &&
        (locate_upload(files, entry, name) || locate_offered(files, entry, name, "", false)))
        return;
    int error = locate_asset(files, entry);
    if (!listed && (error == ENOENT || error == EXDEV))
        entry_want(files, entry, name);
    else if (error)
        entry_explain_absence(files, entry, name, error);
}

static enum file_lookup answer(const struct entry *entry, const struct file **file,
                               struct error *err)
{
    *file = entry->lookup == FILE_FOUND ? &entry->file : NULL;
    if (!*file)
        error_set(err, entry->code, "%.400s: %s", entry->file.name, entry->message);
    return entry->lookup;
}

enum file_lookup files_find(struct file_set *files, const char *name, const struct file **file,
                            struct error *err)
{
    bool is_new = false;
    struct entry *entry = entry_for(files, memory_printf("job %s", name), name, &is_new);
    if (is_new)
        look_up_name(files, entry);
    return answer(entry, file, err);
}

/* Padding is part of a name only where `files` has a file of that very name. Free the result. */
static char *without_padding(const struct file_set *files, const struct file *model,
                             const char *reference)
{
    char *bare = memory_printf("%s", reference), *name = path_join_reference(model->name, bare);
    const struct job_upload *listed = listed_as(files, name);
    if (!listed || !listed->sha256)
        path_trim(bare);
    free(name);
    return bare;
}

enum file_lookup files_find_reference(struct file_set *files, const struct file *model,
                                      const char *reference, const struct file **file,
                                      struct error *err)
{
    char *bare = without_padding(files, model, reference);
    char *name = path_join_reference(model->name, bare);
    char *question = model->uploaded ? memory_printf("upload %s", name)
                                     : memory_printf("asset %p %s", (const void *)model, bare);
    bool is_new = false;
    struct entry *entry = entry_for(files, question, name, &is_new);
    if (is_new && model->uploaded)
        look_up_uploaded_reference(files, entry, (const struct entry *)model, bare);
    else if (is_new)
        look_up_asset_reference(files, entry, (const struct entry *)model, bare);
    if (is_new && entry->lookup == FILE_ABSENT && strstr(bare, "://"))
        entry->file.name = arena_strdup(&files->arena, bare); /* a joined one is hard to read */
    free(name);
    free(bare);
    return answer(entry, file, err);
}

bool files_check_complete(const struct file_set *files, struct string_set *missing,
                          struct error *err)
{
    const struct string_set *wanted = &files->wanted;
    for (size_t i = 0; missing && i < wanted->count; i++)
        string_set_add(missing, wanted->items[i]);
    if (wanted->count == 0)
        return true;
    if (wanted->count == 1)
        return FAIL(err, ERROR_MISSING_FILES, "the server does not have %s", wanted->items[0]);
    return FAIL(err, ERROR_MISSING_FILES, "the server does not have %.400s and %zu more",
                wanted->items[0], wanted->count - 1);
}

void files_list_absent(const struct file_set *files, struct string_set *names)
{
    for (size_t i = 0; i < files->questions.count; i++)
        if (files->entries[i]->lookup == FILE_ABSENT)
            string_set_add(names, files->entries[i]->file.name);
}
