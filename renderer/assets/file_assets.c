#include "renderer/assets/file_assets.h"

#include "base/memory.h"
#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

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

void keep_or_release_listing(struct path_listing *listing)
{
    if (listing->entries < LARGE_LISTING) {
        path_listing_release(listing);
        return;
    }
    path_listing_release(&kept_listing);
    kept_listing = *listing;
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

int locate_asset(struct file_set *files, struct entry *entry)
{
    const char *assets = files->locations->assets;
    if (!assets)
        return ENOENT;
    if (files->assets < 0)
        files->assets = open(assets, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (files->assets < 0)
        return errno;
    char *name = path_normalize(entry->file.name);
    int error = entry_locate(files, entry, relative_to_assets(name, assets), false) ? 0 : errno;
    free(name);
    return error;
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
    bool found = own && entry_locate(files, entry, own + strlen(label) + 1, false);
    struct string_set names = {0};
    if (!found) {
        take_kept_listing(files);
        path_listing_find(&files->listing, files->assets, label, folder, reference, &names);
        const char *match = entry_choose(files, entry, reference, labelled,
                                         (const char *const *)names.items, names.count, &reader);
        found = match && entry_locate(files, entry, match + strlen(label) + 1, false);
    }
    if (found)
        entry_rename(files, entry, entry->location);
    string_set_release(&names);
    free(own);
    free(labelled);
    free(folder);
    free(real);
    return found || entry->message;
}

void look_up_asset_reference(struct file_set *files, struct entry *entry, const struct entry *model,
                             const char *reference)
{
    /* An absolute name that lies inside --assets means just that file. */
    const char *inside = relative_to_assets(reference, files->locations->assets);
    if (inside != reference && entry_locate(files, entry, inside, false))
        return;
    char *written = path_join_reference(model->location, reference);
    int error = entry_locate(files, entry, written, false) ? 0 : errno;
    free(written);
    bool is_elsewhere = error == ENOENT || error == EXDEV;
    if (error && !(is_elsewhere && search_assets(files, entry, model, reference)))
        entry_explain_absence(files, entry, reference, error);
}
