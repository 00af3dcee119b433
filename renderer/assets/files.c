#include "renderer/assets/files.h"

#include "base/memory.h"
#include "base/path_listing.h"
#include "base/path_match.h"
#include "base/path_packages.h"
#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The answer to one lookup. `file` is first, so that a file leads back to its entry. */
struct entry {
    struct file file;
    const struct file_set *set;
    const char *location; /* an upload's hash, or the name under --assets */
    const char *upload;   /* the name in `files` that gave the hash */
    enum file_lookup lookup;
    enum error_code code; /* with `message`, unless it was found */
    const char *message;
    const char *package; /* the name in it, if it is a package.xml */
};

struct file_set {
    const struct job *job;
    const struct file_locations *locations;
    const struct limits *limits;
    int assets; /* opened for each job, since the folder itself may be replaced; or -1 */
    struct path_listing listing; /* of `assets` */
    struct string_set questions, wanted;
    struct entry **entries; /* one for each question */
    size_t capacity;
    struct arena arena;
};

/* Listing a large --assets folder takes longer than a small job, so a worker passes that listing
 * from job to job for a while. Names that exist as written never depend on it. */
enum { LARGE_LISTING = 10000, LARGE_LISTING_SECONDS = 30 };
static struct path_listing kept_listing;

static void take_kept_listing(struct file_set *files)
{
    if (files->listing.entries)
        return;
    if (difftime(time(NULL), kept_listing.started) > LARGE_LISTING_SECONDS)
        path_listing_release(&kept_listing);
    files->listing = kept_listing;
    kept_listing = (struct path_listing){0};
}

static void keep_or_release(struct path_listing *listing)
{
    if (listing->entries < LARGE_LISTING) {
        path_listing_release(listing);
        return;
    }
    path_listing_release(&kept_listing);
    kept_listing = *listing;
}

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
    keep_or_release(&files->listing);
    string_set_release(&files->questions);
    string_set_release(&files->wanted);
    arena_release(&files->arena);
    free(files->entries);
    free(files);
}

static void refuse(struct file_set *files, struct entry *entry, enum file_lookup lookup,
                   enum error_code code, const char *cause)
{
    entry->lookup = lookup;
    entry->code = code;
    entry->message = arena_strdup(&files->arena, cause);
}

static void want(struct file_set *files, struct entry *entry, const char *name)
{
    string_set_add(&files->wanted, name);
    refuse(files, entry, FILE_WANTED, ERROR_MISSING_FILES, "the server does not have this file");
}

static void note_absent(struct file_set *files, struct entry *entry, const char *cause)
{
    refuse(files, entry, FILE_ABSENT, ERROR_BAD_ASSET, cause);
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

/* Settles the entry if there is a file at `location`. Otherwise returns false, with errno. */
static bool locate(struct file_set *files, struct entry *entry, const char *location, bool uploaded)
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
        refuse(files, entry, FILE_FAILED, err.code, err.message);
    }
    close(descriptor);
    return true;
}

/* What the job's `files` says of a name, or NULL. */
static const struct job_upload *listed_as(const struct file_set *files, const char *name)
{
    size_t place = 0;
    bool listed = string_set_find(&files->job->file_names, name, &place);
    return listed ? &files->job->uploads[place] : NULL;
}

/* Settles the entry unless the client has said that it has no file of this name. */
static bool locate_upload(struct file_set *files, struct entry *entry, const char *name)
{
    const struct job_upload *listed = listed_as(files, name);
    if (listed && !listed->sha256)
        return false;
    entry->upload = name;
    if (!listed || !locate(files, entry, listed->sha256, true))
        want(files, entry, name);
    return true;
}

/* Takes over `question`, and tells in `*is_new` whether its entry is still to be settled. */
static struct entry *entry_for(struct file_set *files, char *question, const char *name,
                               bool *is_new)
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
        note_absent(files, entry, "no such file");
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
    refuse(files, entry, FILE_WANTED, ERROR_MISSING_FILES, "the server lacks a " PACKAGE_MANIFEST);
}

/* The one of `names` that is meant, or NULL. If several are, that settles the entry as absent.
 * `packages` is NULL for a name from the job itself. */
static const char *choose(struct file_set *files, struct entry *entry, const char *reference,
                          const char *folder, const char *const *names, size_t count,
                          const struct package_reader *packages)
{
    char *doubt = NULL;
    const char *match =
        packages ? path_match_reference(reference, folder, names, count, *packages, &doubt)
                 : path_match(reference, folder, names, count, &doubt);
    if (doubt)
        note_absent(files, entry, doubt);
    free(doubt);
    return match;
}

/* Settles the entry unless nothing that the client offers for its name fits. */
static bool locate_offered(struct file_set *files, struct entry *entry, const char *reference,
                           const char *folder, bool of_model)
{
    struct uploaded_packages packages = {files, .asks = true};
    const struct package_reader reader = {uploaded_package_name, &packages};
    const struct job_offer *offer = &listed_as(files, entry->file.name)->offer;
    const char *match = choose(files, entry, reference, offer->folder ? offer->folder : folder,
                               offer->names, offer->count, of_model ? &reader : NULL);
    if (packages.waits)
        await_manifest(files, entry);
    return match && !packages.waits ? locate_upload(files, entry, match) : entry->message != NULL;
}

/* So that messages name the file that was really read. */
static void rename_entry(struct file_set *files, struct entry *entry, const char *name)
{
    char *normal = path_normalize(name);
    entry->file.name = arena_strdup(&files->arena, normal);
    free(normal);
}

static void explain_asset_failure(struct file_set *files, struct entry *entry, int error)
{
    if (error == ENOENT) {
        note_absent(files, entry, "no such file");
    } else if (error == EXDEV) {
        note_absent(files, entry, "is hidden or lies outside the --assets folder");
    } else {
        char *cause = memory_printf("cannot be opened: %s", strerror(error));
        refuse(files, entry, FILE_FAILED, ERROR_BAD_ASSET, cause);
        free(cause);
    }
}

/* What follows the absolute `folder` in `name`, or NULL. */
static const char *after_folder(const char *name, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(name, folder, length) == 0 && name[length] == '/' ? name + length + 1 : NULL;
}

/* An absolute name may spell the folder as --assets does, or by its real path. */
static const char *relative_to_assets(const char *name, const char *assets)
{
    if (name[0] != '/')
        return name;
    char *given = path_normalize(assets), *real = realpath(assets, NULL);
    const char *rest = given[0] == '/' ? after_folder(name, given) : NULL;
    if (!rest && real)
        rest = after_folder(name, real);
    free(real);
    free(given);
    return rest ? rest : name;
}

/* Returns 0 if that settled the entry, or else why not, as an errno. */
static int locate_asset(struct file_set *files, struct entry *entry)
{
    const char *assets = files->locations->assets;
    if (!assets)
        return ENOENT;
    if (files->assets < 0)
        files->assets = open(assets, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (files->assets < 0)
        return errno;
    char *name = path_normalize(entry->file.name);
    int error = locate(files, entry, relative_to_assets(name, assets), false) ? 0 : errno;
    free(name);
    return error;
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

static void explain_absence(struct file_set *files, struct entry *entry, const char *written,
                            int error)
{
    if (is_url(written))
        note_absent(files, entry, "is a URL, and the server never fetches one");
    else
        explain_asset_failure(files, entry, error);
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
        want(files, entry, name);
    else if (error)
        explain_absence(files, entry, name, error);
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
        match = choose(files, entry, reference, folder, (const char *const *)names.items,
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

static void look_up_uploaded_reference(struct file_set *files, struct entry *entry,
                                       const struct entry *model, const char *reference)
{
    char *folder = path_join_reference(model->upload, ".");
    if (!locate_in_uploaded_package(files, entry, reference, folder) &&
        !locate_upload(files, entry, entry->file.name) &&
        !locate_offered(files, entry, reference, folder, true))
        explain_absence(files, entry, reference, ENOENT);
    else if (entry->upload && entry->upload != entry->file.name)
        rename_entry(files, entry, entry->upload);
    free(folder);
}

/* Names under --assets start with that folder's own name, which may be a package's. */
struct labelled_assets {
    int root;
    const char *label;
};

static char *asset_package_name(void *context, const char *folder)
{
    const struct labelled_assets *assets = context;
    size_t length = strlen(assets->label);
    return strlen(folder) < length ? NULL : package_name_beneath(assets->root, folder + length);
}

/* Settles the entry unless nothing under --assets fits. */
static bool search_assets(struct file_set *files, struct entry *entry, const struct entry *model,
                          const char *reference)
{
    char *real = realpath(files->locations->assets, NULL);
    const char *label = real ? basename(real) : "";
    char *folder = path_folder(model->location);
    char *labelled = memory_printf("%s%s%s", label, folder[0] ? "/" : "", folder);
    struct labelled_assets assets = {files->assets, label};
    const struct package_reader reader = {asset_package_name, &assets};
    char *own = path_in_own_package(reference, labelled, reader);
    bool found = own && locate(files, entry, own + strlen(label) + 1, false);
    struct string_set names = {0};
    if (!found) {
        take_kept_listing(files);
        path_listing_find(&files->listing, files->assets, label, folder, reference, &names);
        const char *match = choose(files, entry, reference, labelled,
                                   (const char *const *)names.items, names.count, &reader);
        found = match && locate(files, entry, match + strlen(label) + 1, false);
    }
    if (found)
        rename_entry(files, entry, entry->location);
    string_set_release(&names);
    free(own);
    free(labelled);
    free(folder);
    free(real);
    return found || entry->message;
}

static void look_up_asset_reference(struct file_set *files, struct entry *entry,
                                    const struct entry *model, const char *reference)
{
    /* An absolute name that lies inside --assets means just that file. */
    const char *inside = relative_to_assets(reference, files->locations->assets);
    if (inside != reference && locate(files, entry, inside, false))
        return;
    char *written = path_join_reference(model->location, reference);
    int error = locate(files, entry, written, false) ? 0 : errno;
    free(written);
    bool is_elsewhere = error == ENOENT || error == EXDEV;
    if (error && !(is_elsewhere && search_assets(files, entry, model, reference)))
        explain_absence(files, entry, reference, error);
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
void files_list_absent(const struct file_set *files, struct string_set *names)
{
    for (size_t i = 0; i < files->questions.count; i++)
        if (files->entries[i]->lookup == FILE_ABSENT)
            string_set_add(names, files->entries[i]->file.name);
}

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
