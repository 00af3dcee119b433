#include "clients/deferctl/session/scratch_folder.h"

#include "base/memory.h"
#include "clients/deferctl/session/private_daemon.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX ".deferctl-"
#define EXCLUSIVE_NAME PREFIX "exclusive"

enum { MOST_TRIES = 8 };

static bool consists_of(const char *text, const char *characters)
{
    return text[0] && !text[strspn(text, characters)];
}

static void remove_numbered_files(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (consists_of(entry->d_name, "0123456789"))
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

static void forget(struct scratch_folder *scratch)
{
    int error = errno;
    if (scratch->lock >= 0)
        close(scratch->lock);
    free(scratch->path);
    free(scratch->lock_path);
    errno = error;
}

/* Fails with ENOENT if the folder was removed meanwhile. Where the file system has no locks,
 * only a process that wants the folder for itself goes on. */
static bool take_lock(struct scratch_folder *scratch, bool for_use)
{
    struct stat folder, held, named;
    if (lstat(scratch->path, &folder) != 0)
        return false;
    if (!S_ISDIR(folder.st_mode)) {
        errno = ENOTDIR;
        return false;
    }
    scratch->lock = open(scratch->lock_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (scratch->lock < 0 ||
        (flock(scratch->lock, LOCK_EX | LOCK_NB) != 0 && (errno == EWOULDBLOCK || !for_use)))
        return false;
    errno = ENOENT;
    return fstat(scratch->lock, &held) == 0 && lstat(scratch->lock_path, &named) == 0 &&
           held.st_ino == named.st_ino;
}

/* Locks the folder and empties it. */
static bool take(struct scratch_folder *scratch, const char *parent, const char *name, bool for_use)
{
    *scratch = (struct scratch_folder){.lock = -1};
    scratch->path = memory_printf("%s/%s", parent, name);
    scratch->lock_path = memory_printf("%s/lock", scratch->path);
    bool ok = (!for_use || mkdir(scratch->path, 0777) == 0 || errno == EEXIST) &&
              take_lock(scratch, for_use);
    if (ok)
        remove_numbered_files(scratch->path);
    else
        forget(scratch);
    return ok;
}

static bool is_scratch_name(const char *name)
{
    return strcmp(name, EXCLUSIVE_NAME) == 0 ||
           (strlen(name) == strlen(PREFIX) + SECRET_DIGITS &&
            consists_of(name + strlen(PREFIX), "0123456789abcdef"));
}

/* The first release kept its temporary files beside their targets. A user's file could have such
 * a name too, but would not be an image. */
static bool is_loose_temporary(int parent, const char *name)
{
    if (fnmatch(PREFIX "??????", name, 0) != 0)
        return false;
    int file = openat(parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    char magic[5] = {0};
    bool is_image = read(file, magic, 4) == 4 &&
                    (strcmp(magic, "\x89PNG") == 0 || strcmp(magic, "\x93NUM") == 0);
    close(file);
    return is_image;
}

static void clear_abandoned(const char *parent)
{
    DIR *folder = opendir(parent);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct scratch_folder abandoned;
        if (strncmp(entry->d_name, PREFIX, strlen(PREFIX)) != 0)
            continue;
        if (is_scratch_name(entry->d_name) && take(&abandoned, parent, entry->d_name, false))
            scratch_folder_release(&abandoned);
        else if (is_loose_temporary(dirfd(folder), entry->d_name))
            unlinkat(dirfd(folder), entry->d_name, 0);
    }
    closedir(folder);
}

bool scratch_folder_create(struct scratch_folder *scratch, const char *parent, bool exclusive)
{
    /* Another process may clear a folder away between its making and its locking. */
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        char name[sizeof PREFIX + SECRET_DIGITS] = PREFIX;
        secret_make(name + strlen(PREFIX));
        if (take(scratch, parent, exclusive ? EXCLUSIVE_NAME : name, true)) {
            clear_abandoned(parent);
            return true;
        }
        if (errno != ENOENT && errno != EWOULDBLOCK)
            break;
    }
    return false;
}

char *scratch_folder_new_path(struct scratch_folder *scratch)
{
    return memory_printf("%s/%zu", scratch->path, scratch->file_count++);
}

void scratch_folder_remove(const struct scratch_folder *scratch)
{
    unlink(scratch->lock_path);
    close(scratch->lock); /* until then, NFS keeps the file under another name */
    rmdir(scratch->path);
}

void scratch_folder_release(struct scratch_folder *scratch)
{
    scratch_folder_remove(scratch);
    scratch->lock = -1;
    forget(scratch);
}
