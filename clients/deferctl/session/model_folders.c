#include "clients/deferctl/session/model_folders.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/path_match.h"
#include "base/path_packages.h"
#include "base/paths.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool model_folders_set_root(struct model_folders *folders, const char *root, struct error *err)
{
    char *folder = memory_printf("%s/.", root);
    folders->root = root[0] ? realpath(folder, NULL) : NULL;
    bool ok = folders->root || FAIL(err, ERROR_LOCAL, "--root: \"%s\" is not a folder", root);
    free(folder);
    return ok;
}

/* Cuts the last component off a name, or returns false at the top. */
static bool go_up(char *name)
{
    char *slash = strrchr(name, '/'), *end = slash ? slash + (slash == name) : name;
    bool changed = *end;
    *end = '\0';
    return changed;
}

static char *package_name_of(void *context, const char *folder)
{
    (void)context;
    int opened = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (opened < 0)
        return NULL;
    char *name = package_name_beneath(opened, "");
    close(opened);
    return name;
}

static const struct package_reader local_packages = {package_name_of, NULL};

/* The nearest folder with a package.xml, or else the one around "urdf"; or NULL. */
static char *package_around(const char *folder)
{
    char *above = memory_printf("%s", folder), *name = NULL;
    while (above[1] && !(name = package_name_of(NULL, above)))
        go_up(above);
    if (name) {
        free(name);
        return above;
    }
    free(above);
    return strcasecmp(strrchr(folder, '/'), "/urdf") == 0 ? path_folder(folder) : NULL;
}

static void add_ancestors(struct model_folders *folders, char *folder, size_t place)
{
    while (go_up(folder)) {
        size_t ancestor = string_set_add(&folders->ancestors, folder);
        folders->below = memory_reserve(folders->below, &folders->below_capacity, ancestor + 1,
                                        sizeof *folders->below);
        folders->below[ancestor] = place;
    }
}

void model_folders_add(struct model_folders *folders, const char *name, const char *path)
{
    char *folder = path_join_reference(name, "."), *typed = path_folder(path);
    char *real = realpath(typed[0] ? typed : ".", NULL);
    if (real) {
        size_t known = folders->names.count, place = string_set_add(&folders->names, folder);
        if (place == known) {
            folders->places = memory_reserve(folders->places, &folders->place_capacity, place + 1,
                                             sizeof *folders->places);
            folders->places[place] = (struct model_folder){.path = memory_printf("%s", real)};
            add_ancestors(folders, folder, place);
        }
        if (!folders->places[place].package && strcasecmp(name_extension(name), ".urdf") == 0)
            folders->places[place].package = package_around(real);
    }
    free(real);
    free(typed);
    free(folder);
}

/* The rest of `name`, which starts with the components of `folder`. */
static const char *after(const char *name, const char *folder)
{
    name += strlen(folder);
    return folder[0] && name[0] == '/' ? name + 1 : name;
}

/* `path` relative to `top` if it is there or below, and else NULL. Both are absolute. */
static const char *within(const char *path, const char *top)
{
    size_t length = strlen(top);
    bool inside = strncmp(path, top, length) == 0 && (length == 1 || strchr("/", path[length]));
    return inside ? after(path, top) : NULL;
}

/* Opens `absolute` if it is under `top`. */
static int open_under(const char *top, const char *absolute)
{
    const char *relative = top ? within(absolute, top) : NULL;
    int root = relative ? open(top, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    if (root < 0) {
        errno = relative ? errno : EXDEV;
        return -1;
    }
    int file = path_open_beneath(root, relative), error = errno;
    close(root);
    errno = error;
    return file;
}

static int open_in_reach(const struct model_folders *folders, const struct model_folder *folder,
                         const char *absolute, char **path)
{
    int file = open_under(folders->root, absolute);
    if (file < 0 && errno == EXDEV)
        file = open_under(folder->path, absolute);
    if (file < 0 && errno == EXDEV && folder->package && path_kind_of(absolute) != PATH_OTHER)
        file = open_under(folder->package, absolute);
    if (file >= 0)
        *path = memory_printf("%s", absolute);
    return file;
}

static void list_namesakes(struct path_listing *listing, const char *top, const char *folder,
                           const char *reference, struct string_set *names)
{
    int root = open(top, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (root < 0)
        return;
    path_listing_find(listing, root, top[1] ? top : "", within(folder, top), reference, names);
    close(root);
}

/* The absolute path of what the models of one folder mean by `reference`, or NULL. */
static char *search(struct model_folders *folders, size_t place, const char *reference)
{
    struct model_folder *own = &folders->places[place];
    const char *folder = own->path, *top = own->package ? own->package : folder;
    const char *root = folders->root;
    struct string_set names = {0};
    if (!root || !within(top, root))
        list_namesakes(&own->listing, top, folder, reference, &names);
    if (root)
        list_namesakes(&folders->under_root, root, folder, reference, &names);
    free(folders->doubt);
    const char *match = path_match_reference(reference, folder, (const char *const *)names.items,
                                             names.count, local_packages, &folders->doubt);
    char *absolute = match ? memory_printf("%s", match) : NULL;
    string_set_release(&names);
    return absolute;
}

/* `reference` is relative to the models' folder. */
static int open_reference(struct model_folders *folders, size_t place, const char *reference,
                          char **path)
{
    const struct model_folder *folder = &folders->places[place];
    char *joined = path_in_own_package(reference, folder->path, local_packages);
    joined = joined ? joined : memory_printf("%s/%s", folder->path, reference);
    char *written = path_normalize(joined);
    int file = open_in_reach(folders, folder, written, path), error = errno;
    if (file < 0 && (error == ENOENT || error == EXDEV)) {
        char *match = search(folders, place, reference);
        file = match ? open_in_reach(folders, folder, match, path) : -1;
        error = folders->doubt ? ENOTUNIQ : error;
        free(match);
    }
    free(written);
    free(joined);
    errno = error;
    return file;
}

/* Takes `name`, which is under `common`, as a reference of the models in one folder under it. */
static int open_from(struct model_folders *folders, size_t place, const char *common,
                     const char *name, char **path)
{
    struct buffer reference = {0};
    char *down = memory_printf("%s", after(folders->names.items[place], common));
    while (go_up(down))
        buffer_append(&reference, "../", 3);
    const char *rest = after(name, common);
    buffer_append(&reference, rest, strlen(rest) + 1);
    int file = open_reference(folders, place, (char *)reference.data, path);
    int error = errno;
    buffer_release(&reference);
    free(down);
    errno = error;
    return file;
}

/* A name does not tell which model refers to it. The nearest folder above it decides, so that one
 * model's missing file is not taken from another's folder. If there is none, those that could reach
 * it through ".." are tried, the nearest first. */
int model_folders_open(struct model_folders *folders, const char *name, char **path)
{
    int file = -1, error = 0;
    char *normal = path_normalize(strlen(name) < PATH_MAX ? name : "");
    for (int sideways = 0; sideways <= 1 && file < 0 && !error; sideways++) {
        char *common = memory_printf("%s", normal);
        for (size_t found = 0; file < 0 && go_up(common);) {
            if (!string_set_find(sideways ? &folders->ancestors : &folders->names, common, &found))
                continue;
            file =
                open_from(folders, sideways ? folders->below[found] : found, common, normal, path);
            error = error && errno != ENOTUNIQ ? error : errno;
            if (!sideways || error == ENOTUNIQ)
                break;
        }
        free(common);
    }
    free(normal);
    errno = error ? error : ENOENT;
    return file;
}

void model_folders_release(struct model_folders *folders)
{
    for (size_t i = 0; i < folders->names.count; i++) {
        free(folders->places[i].path);
        free(folders->places[i].package);
        path_listing_release(&folders->places[i].listing);
    }
    path_listing_release(&folders->under_root);
    free(folders->doubt);
    free(folders->places);
    free(folders->below);
    free(folders->root);
    string_set_release(&folders->names);
    string_set_release(&folders->ancestors);
    *folders = (struct model_folders){0};
}
