/* A hidden folder for one process's temporary files, beside the files that they will become.
 *
 * The process holds a lock on a file in it. A folder whose lock is free was left by a process that
 * was killed, on this machine or on another that shares the file system. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct scratch_folder {
    char *path, *lock_path;
    int lock;
    size_t file_count;
};

/* Also clears what killed processes left in `parent`. Fails with errno, which is EWOULDBLOCK if
 * the folder is `exclusive` and another process has an exclusive one there. */
bool scratch_folder_create(struct scratch_folder *scratch, const char *parent, bool exclusive);

/* A path that no file has yet. Free the result. */
char *scratch_folder_new_path(struct scratch_folder *scratch);

/* Its files must be gone. A signal handler may call this. */
void scratch_folder_remove(const struct scratch_folder *scratch);

/* Removes it too. */
void scratch_folder_release(struct scratch_folder *scratch);
