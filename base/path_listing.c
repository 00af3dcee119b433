#include "base/path_listing.h"

#include "base/memory.h"
#include "base/path_match.h"
#include "base/paths.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* In entries. If the first walk does not see the whole root, each further model gets a short one
 * around its own folder. */
enum { FIRST_WALK = 200000, FURTHER_WALK = 5000, FOLDER_COST = 10 };

enum { MOST_NAMESAKES = 256 };

struct walk {
    struct path_listing *listing;
    int root;
    struct string_set folders; /* those from `next` on are still to be read */
    size_t next;
    long end; /* the listing's count of entries at which it stops */
};

static bool may_go_on(const struct walk *walk)
{
    return walk->listing->entries < walk->end;
}

/* A link is not: if it stays under the root, its files are listed where they really are. */
static bool is_folder(DIR *folder, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

static void add_file(struct path_listing *listing, const char *name)
{
    listing->files = memory_reserve(listing->files, &listing->capacity, listing->count + 1,
                                    sizeof *listing->files);
    listing->files[listing->count++] =
        (struct listed_file){path_match_key(name), arena_strdup(&listing->arena, name)};
}

static void read_folder(struct walk *walk, const char *folder)
{
    walk->listing->entries += FOLDER_COST;
    int opened = path_open_folder_beneath(walk->root, folder);
    if (opened < 0)
        return;
    DIR *entries = fdopendir(opened);
    if (!entries)
        memory_exhausted();
    for (const struct dirent *entry; may_go_on(walk) && (entry = readdir(entries));) {
        if (entry->d_name[0] == '.')
            continue;
        walk->listing->entries++;
        char *name = memory_printf("%s%s%s", folder, folder[0] ? "/" : "", entry->d_name);
        if (is_folder(entries, entry))
            string_set_add(&walk->folders, name);
        else
            add_file(walk->listing, name);
        free(name);
    }
    closedir(entries);
}

/* Reads all that is under `start`, then under its parent, and so on up to the root. */
static void spread_from(struct path_listing *listing, int root, const char *start)
{
    size_t walks = listing->starts.count;
    if (listing->complete || string_set_add(&listing->starts, start) < walks)
        return;
    struct walk walk = {listing, root,
                        .end = listing->entries + (walks ? FURTHER_WALK : FIRST_WALK)};
    if (!walks)
        listing->started = time(NULL);
    char *folder = memory_printf("%s", start);
    while (may_go_on(&walk) && !listing->complete) {
        string_set_add(&walk.folders, folder);
        while (may_go_on(&walk) && walk.next < walk.folders.count)
            read_folder(&walk, walk.folders.items[walk.next++]);
        listing->complete = may_go_on(&walk) && !folder[0];
        char *slash = strrchr(folder, '/');
        *(slash ? slash : folder) = '\0';
    }
    free(folder);
    string_set_release(&walk.folders);
}

static bool is_under(const char *name, const char *folder)
{
    size_t length = strlen(folder);
    return !length || (strncmp(name, folder, length) == 0 && name[length] == '/');
}

static void add_if_readable(struct string_set *names, int root, const char *label, const char *name)
{
    int file = path_open_beneath(root, name);
    if (file < 0)
        return;
    close(file);
    char *labelled = memory_printf("%s/%s", label, name);
    string_set_add(names, labelled);
    free(labelled);
}

void path_listing_find(struct path_listing *listing, int root, const char *label,
                       const char *folder, const char *reference, struct string_set *names)
{
    spread_from(listing, root, folder ? folder : "");
    uint64_t key = path_match_key(reference);
    bool anywhere = path_kind_of(reference) != PATH_OTHER;
    /* The nearest go first, since a data set may have the same name in every model's folder. */
    char *around = memory_printf("%s", folder ? folder : "");
    for (bool more = folder || anywhere; more;) {
        for (size_t i = 0; i < listing->count && names->count < MOST_NAMESAKES; i++)
            if (listing->files[i].key == key && is_under(listing->files[i].name, around))
                add_if_readable(names, root, label, listing->files[i].name);
        more = anywhere && around[0];
        char *slash = strrchr(around, '/');
        *(slash ? slash : around) = '\0';
    }
    free(around);
}

void path_listing_release(struct path_listing *listing)
{
    free(listing->files);
    string_set_release(&listing->starts);
    arena_release(&listing->arena);
    *listing = (struct path_listing){0};
}
