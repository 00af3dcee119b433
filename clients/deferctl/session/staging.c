#include "clients/deferctl/session/staging.h"

#include "base/memory.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/scratch_folder.h"
#include "clients/deferctl/session/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

struct staged_file {
    char *temporary, *path;
};

struct used_folder {
    dev_t device;
    ino_t inode;
    struct scratch_folder scratch;
};

/* The signal handler reads this, so it changes only while those signals are blocked. */
static struct {
    struct staged_file *files;
    size_t file_count, file_capacity;
    struct used_folder *folders;
    size_t folder_count, folder_capacity;
    void (*signal_action)(const void *context);
    const void *signal_context;
    int blocks;
} staged;

static sigset_t ending_signal_set(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        sigaddset(&signals, ending_signals[i]);
    return signals;
}

void staging_block_signals(void)
{
    sigset_t signals = ending_signal_set();
    if (staged.blocks++ == 0)
        sigprocmask(SIG_BLOCK, &signals, NULL);
}

void staging_unblock_signals(void)
{
    sigset_t signals = ending_signal_set();
    if (--staged.blocks == 0)
        sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

/* Returns NULL with errno. Signals must be blocked. */
static struct scratch_folder *scratch_in(const char *folder, bool exclusive)
{
    struct stat status;
    if (stat(folder, &status) != 0)
        return NULL;
    for (size_t i = 0; !exclusive && i < staged.folder_count; i++)
        if (staged.folders[i].device == status.st_dev && staged.folders[i].inode == status.st_ino)
            return &staged.folders[i].scratch;
    struct used_folder used = {.device = status.st_dev, .inode = status.st_ino};
    if (!scratch_folder_create(&used.scratch, folder, exclusive))
        return NULL;
    staged.folders = memory_reserve(staged.folders, &staged.folder_capacity,
                                    staged.folder_count + 1, sizeof used);
    staged.folders[staged.folder_count] = used;
    return &staged.folders[staged.folder_count++].scratch;
}

bool staging_claim_folder(const char *folder, struct error *err)
{
    staging_block_signals();
    bool ok = scratch_in(folder, true);
    if (!ok && errno == EWOULDBLOCK)
        error_set(err, ERROR_LOCAL, "%s: another deferctl is writing to this folder", folder);
    else if (!ok)
        error_set_errno(err, folder);
    staging_unblock_signals();
    return ok;
}

/* Returns the descriptor of a new staged file for `path`, or -1. */
static int create_staged(const char *path, struct error *err)
{
    char *target = realpath(path, NULL);
    struct staged_file file = {.path = target ? target : memory_printf("%s", path)};
    char *folder = memory_printf("%.*s.", (int)(name_base(file.path) - file.path), file.path);
    staging_block_signals();
    struct scratch_folder *scratch = scratch_in(folder, false);
    file.temporary = scratch ? scratch_folder_new_path(scratch) : NULL;
    int opened = scratch ? open(file.temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;
    if (opened >= 0) {
        staged.files =
            memory_reserve(staged.files, &staged.file_capacity, staged.file_count + 1, sizeof file);
        staged.files[staged.file_count++] = file;
    } else {
        error_set_errno(err, path);
        free(file.temporary);
        free(file.path);
    }
    staging_unblock_signals();
    free(folder);
    return opened;
}

/* Takes the staged files from `first` on off the list: renamed if `keep`, and else removed. */
static bool settle(size_t first, bool keep, struct error *err)
{
    staging_block_signals();
    for (size_t i = first; i < staged.file_count; i++) {
        struct staged_file *file = &staged.files[i];
        keep = keep && (rename(file->temporary, file->path) == 0 || FAIL_ERRNO(err, file->path));
        if (!keep)
            unlink(file->temporary);
        free(file->temporary);
        free(file->path);
    }
    staged.file_count = first;
    staging_unblock_signals();
    return keep;
}

/* Some file systems have none. */
static void copy_permissions(const char *from, const char *to)
{
    struct stat status;
    if (stat(from, &status) == 0)
        chmod(to, status.st_mode & 0777);
}

bool staging_check_replaceable(const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    if (S_ISDIR(status.st_mode))
        return FAIL(err, ERROR_LOCAL, "%s: %s", path, strerror(EISDIR));
    return access(path, W_OK) == 0 || FAIL_ERRNO(err, path); /* a rename would not ask */
}

bool staging_add(const char *path, struct bytes content, struct error *err)
{
    int file = staging_check_replaceable(path, err) ? create_staged(path, err) : -1;
    if (file < 0)
        return false;
    copy_permissions(path, staged.files[staged.file_count - 1].temporary);
    bool ok = disk_append(file, path, content, err);
    if (close(file) != 0 && ok)
        ok = FAIL_ERRNO(err, path);
    return ok || settle(staged.file_count - 1, false, err);
}

const char *staging_add_empty(const char *path, struct error *err)
{
    return staging_add(path, (struct bytes){0}, err) ? staged.files[staged.file_count - 1].temporary
                                                     : NULL;
}

bool staging_commit(struct error *err)
{
    return settle(0, true, err);
}

static void remove_listed(const struct staged_run *run, const char *record)
{
    struct stat status;
    if (lstat(record, &status) == 0 && S_ISREG(status.st_mode))
        run->remove_listed(run->context, record);
}

/* The new record is the last of the staged files. */
static bool swap_runs(const struct staged_run *run, const char *record, const char *unfinished,
                      struct error *err)
{
    struct staged_file *new_record = &staged.files[staged.file_count - 1];
    free(new_record->path);
    new_record->path = memory_printf("%s", unfinished);
    remove_listed(run, unfinished);
    if (rename(record, unfinished) != 0 && errno != ENOENT)
        return FAIL_ERRNO(err, record);
    for (size_t i = 0; i + 1 < staged.file_count; i++)
        unlink(staged.files[i].path);
    remove_listed(run, unfinished);
    return settle(staged.file_count - 1, true, err) && settle(0, true, err) &&
           (rename(unfinished, record) == 0 || FAIL_ERRNO(err, record));
}

bool staging_commit_run(const struct staged_run *run, struct error *err)
{
    char *record = memory_printf("%s/%s", run->folder, run->record_name);
    char *unfinished = memory_printf("%s/" UNFINISHED_RECORD, run->folder);
    bool ok = staging_add(record, run->record, err);
    staging_block_signals();
    ok = ok && swap_runs(run, record, unfinished, err);
    staging_unblock_signals();
    free(unfinished);
    free(record);
    return ok;
}

void staging_discard(void)
{
    staging_block_signals();
    settle(0, false, NULL);
    while (staged.folder_count)
        scratch_folder_release(&staged.folders[--staged.folder_count].scratch);
    staging_unblock_signals();
}

bool staging_write(const char *path, struct bytes content, struct error *err)
{
    if (!disk_is_stream(path))
        return staging_add(path, content, err) && settle(staged.file_count - 1, true, err);
    int file = disk_open_stream(path, err);
    if (file < 0)
        return false;
    bool ok = disk_append(file, path, content, err);
    close(file);
    return ok;
}

void staging_on_signal(void (*action)(const void *context), const void *context)
{
    staging_block_signals();
    staged.signal_action = action;
    staged.signal_context = context;
    staging_unblock_signals();
}

static void discard_and_end(int number)
{
    if (staged.signal_action)
        staged.signal_action(staged.signal_context);
    for (size_t i = 0; i < staged.file_count; i++)
        unlink(staged.files[i].temporary);
    for (size_t i = 0; i < staged.folder_count; i++)
        scratch_folder_remove(&staged.folders[i].scratch);
    staged.signal_action = NULL; /* another signal may be waiting */
    staged.file_count = staged.folder_count = 0;
    raise(number);
}

void staging_handle_signals(void)
{
    /* A closed pipe or a quota is an error with a message, like any other failed write. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    struct sigaction old, action = {.sa_handler = discard_and_end,
                                    .sa_mask = ending_signal_set(),
                                    .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        if (sigaction(ending_signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) /* nohup */
            sigaction(ending_signals[i], &action, NULL);
}
