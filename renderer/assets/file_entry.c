#include "renderer/assets/file_entry.h"

#include "base/memory.h"
#include "base/path_match.h"
#include "base/paths.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct entry *entry_for(struct file_set *files, char *question, const char *name, bool *is_new)
{
    size_t known = files->questions.count, place = string_set_add(&files->questions, question);
    free(question);
    *is_new = place == known;
    if (*is_new) {
        struct entry *entry = ARENA_NEW(&files->arena, struct entry, 1);
        *entry = (struct entry){.file.name = arena_strdup(&files->arena, name), .set = files};
        files->entries =
            memory_reserve(files->entries, &files->capacity, place + 1, sizeof(struct entry *));
        files->entries[place] = entry;
    }
    return files->entries[place];
}

void entry_refuse(struct file_set *files, struct entry *entry, enum file_lookup lookup,
                  enum error_code code, const char *cause)
{
    entry->lookup = lookup;
    entry->code = code;
    entry->message = arena_strdup(&files->arena, cause);
}

void entry_want(struct file_set *files, struct entry *entry, const char *name)
{
    string_set_add(&files->wanted, name);
    entry_refuse(files, entry, FILE_WANTED, ERROR_MISSING_FILES,
                 "the server does not have this file");
}

void entry_note_absent(struct file_set *files, struct entry *entry, const char *cause)
{
    entry_refuse(files, entry, FILE_ABSENT, ERROR_BAD_ASSET, cause);
}

/* File times move in steps (a kernel tick, or up to 2 s where they have no fraction), so a file
 * written within the present step can change again and keep them. */
static bool may_change_unseen(struct timespec changed, struct timespec now)
{
    double age =
        difftime(now.tv_sec, changed.tv_sec) + (double)(now.tv_nsec - changed.tv_nsec) / 1e9;
    return age >= 0 && age < (changed.tv_nsec ? 0.011 : 2);
}

static struct content_key asset_key(const struct stat *status)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (!may_change_unseen(status->st_ctim, now))
        now = (struct timespec){0};
    const uint64_t identity[] = {
        status->st_dev,
        status->st_ino,
        status->st_size,
        status->st_mtim.tv_sec,
        status->st_mtim.tv_nsec,
        status->st_ctim.tv_sec,
        status->st_ctim.tv_nsec,
        now.tv_sec,
        now.tv_nsec,
    };
    return content_key_of(identity, sizeof identity);
}

static int open_entry(const struct entry *entry)
{
    const struct file_locations *locations = entry->set->locations;
    if (!entry->file.uploaded)
        return path_open_beneath(entry->set->assets, entry->location);
    return locations->open_upload ? locations->open_upload(locations->context, entry->location)
                                  : -1;
}

static bool measure(const struct entry *entry, int descriptor, struct stat *status,
                    struct error *err)
{
    uint64_t limit = entry->set->limits->file_bytes;
    if (fstat(descriptor, status) != 0)
        return FAIL(err, ERROR_BAD_ASSET, "cannot be read: %m");
    if ((uint64_t)status->st_size > limit)
        return FAIL(err, ERROR_LIMIT, "has %" PRIu64 " bytes; the limit file_bytes is %" PRIu64,
                    (uint64_t)status->st_size, limit);
    return true;
}

bool entry_locate(struct file_set *files, struct entry *entry, const char *location, bool uploaded)
{
    entry->location = arena_strdup(&files->arena, location);
    entry->file.uploaded = uploaded;
    if (uploaded)
        entry->file.key = content_key_of(location, strlen(location));
    const struct file_locations *locations = files->locations;
    uint64_t size = uploaded && locations->upload_size
                        ? locations->upload_size(locations->context, location)
                        : 0;
    if (size > 0 && size <= files->limits->file_bytes) {
        entry->lookup = FILE_FOUND;
        entry->file.size = (size_t)size;
        return true;
    }
    int descriptor = open_entry(entry);
    if (descriptor < 0)
        return false;
    struct stat status;
    struct error err;
    if (measure(entry, descriptor, &status, &err)) {
        entry->lookup = FILE_FOUND;
        entry->file.size = (size_t)status.st_size;
        if (!uploaded)
            entry->file.key = asset_key(&status);
    } else {
        entry_refuse(files, entry, FILE_FAILED, err.code, err.message);
    }
    close(descriptor);
    return true;
}

const char *entry_choose(struct file_set *files, struct entry *entry, const char *reference,
                         const char *folder, const char *const *names, size_t count,
                         const struct package_reader *packages)
{
    char *doubt = NULL;
    const char *match =
        packages ? path_match_reference(reference, folder, names, count, *packages, &doubt)
                 : path_match(reference, folder, names, count, &doubt);
    if (doubt)
        entry_note_absent(files, entry, doubt);
    free(doubt);
    return match;
}

void entry_rename(struct file_set *files, struct entry *entry, const char *name)
{
    char *normal = path_normalize(name);
    entry->file.name = arena_strdup(&files->arena, normal);
    free(normal);
}

static void explain_asset_failure(struct file_set *files, struct entry *entry, int error)
{
    if (error == ENOENT) {
        entry_note_absent(files, entry, "no such file");
    } else if (error == EXDEV) {
        entry_note_absent(files, entry, "is hidden or lies outside the --assets folder");
    } else {
        char *cause = memory_printf("cannot be opened: %s", strerror(error));
        entry_refuse(files, entry, FILE_FAILED, ERROR_BAD_ASSET, cause);
        free(cause);
    }
}

/* Other schemes, such as file:, package: and model:, only lead a path. */
static bool is_url(const char *name)
{
    static const char *const starts[] = {"http://", "https://", "ftp://"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncasecmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

void entry_explain_absence(struct file_set *files, struct entry *entry, const char *written,
                           int error)
{
    if (is_url(written))
        entry_note_absent(files, entry, "is a URL, and the server never fetches one");
    else
        explain_asset_failure(files, entry, error);
}

static bool read_all(int descriptor, uint8_t *data, size_t size, struct error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = TEMP_FAILURE_RETRY(pread(descriptor, data + done, size - done, (off_t)done));
        if (got < 0)
            return FAIL(err, ERROR_BAD_ASSET, "cannot be read: %m");
        if (got == 0)
            return FAIL(err, ERROR_BAD_ASSET, "was cut short while it was being read");
        done += (size_t)got;
    }
    return true;
}

/* An asset that was replaced since the lookup is read as it is now. Its old key never comes back,
 * so no later job gets this content by mistake. */
bool file_read(const struct file *file, struct buffer *content, struct error *err)
{
    const struct entry *entry = (const struct entry *)file;
    int descriptor = open_entry(entry);
    if (descriptor < 0)
        return FAIL(err, ERROR_BAD_ASSET, "%s: went away while the job was loading", file->name);
    struct stat status;
    bool ok = measure(entry, descriptor, &status, err) &&
              read_all(descriptor, buffer_extend(content, (size_t)status.st_size),
                       (size_t)status.st_size, err);
    close(descriptor);
    if (!ok) {
        buffer_release(content);
        error_prefix(err, "%s", file->name);
    }
    return ok;
}
