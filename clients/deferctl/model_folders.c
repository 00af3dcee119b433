#include "clients/deferctl/model_folders.h"

#include "clients/deferctl/terminal.h"
#include "protocol/buffer.h"
#include "protocol/memory.h"
#include "protocol/paths.h"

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

void model_folders_add(struct model_folders *folders, const char *name, const char *path)
{
    char *folder = path_join_reference(name, "."), *typed = path_folder(path);
    char *real = realpath(typed[0] ? typed : ".", NULL);
    size_t place = folders->names.count;
    if (real && string_set_add(&folders->names, folder) == place) {
        folders->paths = memory_reserve(folders->paths, &folders->path_capacity, place + 1,
                                        sizeof *folders->paths);
        folders->paths[place] = real;
        real = NULL;
        while (go_up(folder)) {
            size_t ancestor = string_set_add(&folders->ancestors, folder);
            folders->below = memory_reserve(folders->below, &folders->below_capacity, ancestor + 1,
                                            sizeof *folders->below);
            folders->below[ancestor] = place;
        }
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

static int open_under(const char *top, const char *relative, const char *model_folder, char **path)
{
    int root = open(top, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (root < 0)
        return -1;
    char *repaired = path_repair(root, relative, model_folder);
    int file = repaired ? path_open_beneath(root, repaired) : -1, error = errno;
    if (file >= 0)
        *path = memory_printf("%s/%s", top, repaired);
    free(repaired);
    close(root);
    errno = error;
    return file;
}

/* `reference` is relative to the model's folder, which is at `folder`. The root goes first, since
 * the file that is really meant beats one of the same name beside the model. */
static int open_reference(const struct model_folders *folders, const char *folder,
                          const char *reference, char **path)
{
    char *joined = memory_printf("%s/%s", folder, reference), *absolute = path_normalize(joined);
    const char *rooted = folders->root ? within(absolute, folders->root) : NULL;
    int file = -1, error = 0;
    if (rooted) {
        const char *model_folder = within(folder, folders->root);
        file = open_under(folders->root, rooted, model_folder ? model_folder : "", path);
        error = errno;
    }
    if (file < 0) {
        file = open_under(folder, reference, "", path);
        error = rooted ? error : errno;
    }
    free(absolute);
    free(joined);
    errno = error;
    return file;
}

/* Takes `name`, which is under `common`, as a reference of the models in one folder under it. */
static int open_from(const struct model_folders *folders, size_t place, const char *common,
                     const char *name, char **path)
{
    struct buffer reference = {0};
    char *down = memory_printf("%s", after(folders->names.items[place], common));
    while (go_up(down))
        buffer_append(&reference, "../", 3);
    const char *rest = after(name, common);
    buffer_append(&reference, rest, strlen(rest) + 1);
    int file = open_reference(folders, folders->paths[place], (char *)reference.data, path);
    int error = errno;
    buffer_release(&reference);
    free(down);
    errno = error;
    return file;
}

/* A name does not tell which model refers to it. The nearest folder above it decides, so that one
 * model's missing file is not repaired into another's. If there is none, those that could reach it
 * through ".." are tried, the nearest first. */
int model_folders_open(const struct model_folders *folders, const char *name, char **path)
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
            error = error ? error : errno;
            if (!sideways)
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
    for (size_t i = 0; i < folders->names.count; i++)
        free(folders->paths[i]);
    free(folders->paths);
    free(folders->below);
    free(folders->root);
    string_set_release(&folders->names);
    string_set_release(&folders->ancestors);
    *folders = (struct model_folders){0};
}
