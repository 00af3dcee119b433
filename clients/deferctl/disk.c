#include "clients/deferctl/disk.h"

#include "clients/deferctl/terminal.h"
#include "protocol/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16 };

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};

/* The signal handler reads this list, so it changes only while those signals are blocked. */
static struct staged_file {
    char *temporary, *path;
} * staged;
static size_t staged_count, staged_capacity;

const char *name_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *name_extension(const char *path)
{
    const char *base = name_base(path), *dot = strrchr(base, '.');
    return dot && dot != base ? dot : "";
}

char *name_stem(const char *path)
{
    const char *base = name_base(path);
    return memory_printf("%.*s", (int)(strlen(base) - strlen(name_extension(base))), base);
}

bool name_check_format(const char *path, struct error *err)
{
    static const char *const foreign[] = {".jpg", ".jpeg", ".webp", ".gif", ".bmp",
                                          ".tif", ".tiff", ".tga",  ".exr", ".hdr",
                                          ".npz", ".mp4",  ".tar",  ".json"};
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        if (strcasecmp(name_extension(path), foreign[i]) == 0)
            return FAIL(err, ERROR_LOCAL, "%s: deferd writes .png and .npy files only", path);
    return true;
}

bool disk_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool disk_read_some(int file, const char *name, uint64_t most, struct buffer *content,
                    struct error *err)
{
    for (ssize_t got = 1; got && content->size <= most;) {
        got = read(file, buffer_extend(content, READ_BYTES), READ_BYTES);
        content->size -= READ_BYTES - (got > 0 ? (size_t)got : 0);
        if (got < 0)
            return FAIL_ERRNO(err, name);
    }
    return true;
}

bool disk_read(const char *path, uint64_t most, struct buffer *content, struct error *err)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return FAIL_ERRNO(err, path);
    bool ok = disk_read_some(file, path, most, content, err);
    close(file);
    return ok && (content->size <= most ||
                  FAIL(err, ERROR_LIMIT, "%s: larger than %" PRIu64 " bytes", path, most));
}

bool disk_make_folder(const char *path, struct error *err)
{
    char *copy = memory_printf("%s/", path);
    bool ok = true;
    for (char *slash = copy; ok && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        ok = access(copy, F_OK) == 0 || mkdir(copy, 0777) == 0 || errno == EEXIST;
        *slash = '/';
    }
    ok = (ok && access(copy, F_OK) == 0) || FAIL_ERRNO(err, path);
    free(copy);
    return ok;
}

static bool is_stdout(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool disk_is_stream(const char *path)
{
    struct stat status;
    return is_stdout(path) || strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

int disk_open_stream(const char *path, struct error *err)
{
    int file = is_stdout(path) ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                               : open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
    if (file < 0)
        error_set_errno(err, path);
    return file;
}

bool disk_append(int file, const char *name, struct bytes content, struct error *err)
{
    for (size_t done = 0; done < content.size;) {
        ssize_t written = write(file, content.data + done, content.size - done);
        if (written < 0)
            return FAIL_ERRNO(err, is_stdout(name) ? "standard output" : name);
        done += (size_t)written;
    }
    return true;
}

static void block_ending_signals(int how)
{
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        sigaddset(&signals, ending_signals[i]);
    sigprocmask(how, &signals, NULL);
}

/* Returns the descriptor of a new staged file for `path`, or -1 with errno. */
static int create_staged(const char *path)
{
    char *target = realpath(path, NULL);
    struct staged_file file = {.path = target ? target : memory_printf("%s", path)};
    int folder_length = (int)(name_base(file.path) - file.path);
    file.temporary = memory_printf("%.*s.deferctl-XXXXXX", folder_length, file.path);

    block_ending_signals(SIG_BLOCK);
    int opened = mkostemp(file.temporary, O_CLOEXEC), error = errno;
    if (opened >= 0) {
        staged = memory_reserve(staged, &staged_capacity, staged_count + 1, sizeof *staged);
        staged[staged_count++] = file;
    } else {
        free(file.temporary);
        free(file.path);
    }
    block_ending_signals(SIG_UNBLOCK);
    errno = error;
    return opened;
}

/* Takes the staged files from `first` on off the list: renamed if `keep`, and else removed. */
static bool settle(size_t first, bool keep, struct error *err)
{
    block_ending_signals(SIG_BLOCK);
    for (size_t i = first; i < staged_count; i++) {
        keep = keep && (rename(staged[i].temporary, staged[i].path) == 0 ||
                        FAIL_ERRNO(err, staged[i].path));
        if (!keep)
            unlink(staged[i].temporary);
        free(staged[i].temporary);
        free(staged[i].path);
    }
    staged_count = first;
    block_ending_signals(SIG_UNBLOCK);
    return keep;
}

static mode_t permissions_for(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return status.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

bool disk_stage(const char *path, struct bytes content, struct error *err)
{
    if (access(path, W_OK) != 0 && errno == EACCES) /* a rename would replace it all the same */
        return FAIL_ERRNO(err, path);
    int file = create_staged(path);
    if (file < 0)
        return FAIL_ERRNO(err, path);
    fchmod(file, permissions_for(path)); /* some file systems have none */
    bool ok = disk_append(file, path, content, err);
    if (close(file) != 0 && ok)
        ok = FAIL_ERRNO(err, path);
    return ok || settle(staged_count - 1, false, err);
}

bool disk_commit(struct error *err)
{
    return settle(0, true, err);
}

void disk_discard(void)
{
    settle(0, false, NULL);
}

bool disk_write(const char *path, struct bytes content, struct error *err)
{
    if (!disk_is_stream(path))
        return disk_stage(path, content, err) && settle(staged_count - 1, true, err);
    int file = disk_open_stream(path, err);
    if (file < 0)
        return false;
    bool ok = disk_append(file, path, content, err);
    close(file);
    return ok;
}

static void remove_staged_and_end(int number)
{
    for (size_t i = 0; i < staged_count; i++)
        unlink(staged[i].temporary);
    raise(number);
}

void disk_handle_signals(void)
{
    /* A closed pipe or a quota is an error with a message, like any other failed write. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    struct sigaction action = {.sa_handler = remove_staged_and_end, .sa_flags = SA_RESETHAND}, old;
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        if (sigaction(ending_signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) /* nohup */
            sigaction(ending_signals[i], &action, NULL);
}
