#include "renderer/assets/file_uploads.h"

#include "base/memory.h"
#include "base/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const struct job_upload *listed_as(const struct file_set *files, const char *name)
{
    size_t place = 0;
    bool listed = string_set_find(&files->job->file_names, name, &place);
    return listed ? &files->job->uploads[place] : NULL;
}

bool locate_upload(struct file_set *files, struct entry *entry, const char *name)
{
    const struct job_upload *listed = listed_as(files, name);
    if (listed && !listed->sha256)
        return false;
    entry->upload = name;
    if (!listed || !entry_locate(files, entry, listed->sha256, true))
        entry_want(files, entry, name);
    return true;
}

/* Reads the package.xml files among a job's uploads. */
struct uploaded_packages {
    struct file_set *files;
    bool asks;  /* the client, for one that `files` does not list */
    bool waits; /* for the client */
};

static char *uploaded_package_name(void *context, const char *folder)
{
    struct uploaded_packages *packages = context;
    struct file_set *files = packages->files;
    char *name = memory_printf("%s%s" PACKAGE_MANIFEST, folder, folder[0] ? "/" : "");
    bool is_new = false;
    struct entry *entry = packages->asks || listed_as(files, name)
                              ? entry_for(files, memory_printf("manifest %s", name), name, &is_new)
                              : NULL;
    free(name);
    if (is_new && !locate_upload(files, entry, entry->file.name))
        entry_note_absent(files, entry, "no such file");
    struct buffer text = {0};
    struct error ignored;
    if (is_new && entry->lookup == FILE_FOUND && entry->file.size < MIB &&
        file_read(&entry->file, &text, &ignored)) {
        char *package = package_name_in(buffer_view(&text));
        entry->package = package ? arena_strdup(&files->arena, package) : NULL;
        free(package);
    }
    buffer_release(&text);
    packages->waits |= entry && entry->lookup == FILE_WANTED;
    return entry && entry->package ? memory_printf("%s", entry->package) : NULL;
}

static void await_manifest(struct file_set *files, struct entry *entry)
{
    entry_refuse(files, entry, FILE_WANTED, ERROR_MISSING_FILES,
                 "the server lacks a " PACKAGE_MANIFEST);
}

bool locate_offered(struct file_set *files, struct entry *entry, const char *reference,
                    const char *folder, bool of_model)
{
    struct uploaded_packages packages = {files, .asks = true};
    const struct package_reader reader = {uploaded_package_name, &packages};
    const struct job_offer *offer = &listed_as(files, entry->file.name)->offer;
    const char *match =
        entry_choose(files, entry, reference, offer->folder ? offer->folder : folder, offer->names,
                     offer->count, of_model ? &reader : NULL);
    if (packages.waits)
        await_manifest(files, entry);
    return match && !packages.waits ? locate_upload(files, entry, match) : entry->message != NULL;
}

/* The uploads whose names end in NAME/REST, but for those sent for another model's reference. */
static void list_package_uploads(const struct job *job, const char *tail, struct string_set *names)
{
    for (size_t i = 0; i < job->file_names.count; i++) {
        const char *name = job->file_names.items[i];
        const char *start = name + (strlen(name) > strlen(tail) ? strlen(name) - strlen(tail) : 0);
        if (job->uploads[i].sha256 && strcmp(start, tail) == 0 && !strstr(name, ":/") &&
            (start == name || start[-1] == '/'))
            string_set_add(names, name);
    }
}

/* Settles the entry if `files` has the reference's package, under the names that it has on disk. */
static bool locate_in_uploaded_package(struct file_set *files, struct entry *entry,
                                       const char *reference, const char *folder)
{
    const struct job_upload *listed = listed_as(files, entry->file.name);
    bool is_answered = listed && (listed->sha256 || listed->offer.count);
    char *tail = is_answered ? NULL : path_after_package_scheme(reference);
    if (!tail)
        return false;
    struct uploaded_packages packages = {files, .asks = false};
    char *own = path_in_own_package(reference, folder,
                                    (struct package_reader){uploaded_package_name, &packages});
    const char *match = own ? own + (own[0] == '/' && folder[0] != '/') : NULL;
    struct string_set names = {0};
    if (!own) {
        list_package_uploads(files->job, tail, &names);
        match = entry_choose(files, entry, reference, folder, (const char *const *)names.items,
                             names.count, NULL);
    }
    if (packages.waits)
        await_manifest(files, entry);
    else if (match && listed_as(files, match))
        locate_upload(files, entry, arena_strdup(&files->arena, match));
    string_set_release(&names);
    free(own);
    free(tail);
    return entry->upload || entry->message;
}

void look_up_uploaded_reference(struct file_set *files, struct entry *entry,
                                const struct entry *model, const char *reference)
{
    char *folder = path_join_reference(model->upload, ".");
    if (!locate_in_uploaded_package(files, entry, reference, folder) &&
        !locate_upload(files, entry, entry->file.name) &&
        !locate_offered(files, entry, reference, folder, true))
        entry_explain_absence(files, entry, reference, ENOENT);
    else if (entry->upload && entry->upload != entry->file.name)
        entry_rename(files, entry, entry->upload);
    free(folder);
}
