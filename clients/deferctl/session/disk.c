#include "clients/deferctl/session/disk.h"

#include "base/memory.h"
#include "clients/deferctl/session/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16 };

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

bool name_is_image(const char *path)
{
    enum format format;
    return format_of_suffix(name_extension(path), &format);
}

bool name_is_model(const char *path)
{
    static const char *const suffixes[] = {".gltf", ".glb", ".obj", ".ply",
                                           ".stl",  ".fbx", ".dae", ".urdf"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (strcasecmp(name_extension(path), suffixes[i]) == 0)
            return true;
    return false;
}

static bool refuse_foreign(const char *path, struct error *err)
{
    struct string_set suffixes = {0};
    for (enum format format = 0; format < FORMAT_COUNT; format++)
        string_set_add(&suffixes, format_rows[format].suffix);
    for (const char *const *video = (const char *const[]){".mp4", ".webm", ".gif", NULL}; *video;
         video++)
        string_set_add(&suffixes, *video);
    struct buffer list = {0};
    for (size_t i = 0; i < suffixes.count; i++) {
        const char *joint = !i ? "" : i + 1 < suffixes.count ? ", " : " and ";
        buffer_append(&list, joint, strlen(joint));
        buffer_append(&list, suffixes.items[i], strlen(suffixes.items[i]));
    }
    bool ok = FAIL(err, ERROR_LOCAL, "%s: deferd writes %.*s files only", path, (int)list.size,
                   (const char *)list.data);
    buffer_release(&list);
    string_set_release(&suffixes);
    return ok;
}

bool name_check_format(const char *path, struct error *err)
{
    static const char *const foreign[] = {
        ".jpg", ".jpeg", ".webp", ".gif",  ".bmp",  ".tif", ".tiff", ".tga", ".exr", ".hdr",
        ".npz", ".mp4",  ".tar",  ".json", ".webm", ".mov", ".mkv",  ".avi", ".avif"};
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        if (strcasecmp(name_extension(path), foreign[i]) == 0 && !name_is_image(path))
            return refuse_foreign(path, err);
    return true;
}

bool disk_is_folder(const char *path)
{
    struct stat status;
    return (path[0] && !name_base(path)[0]) ||
           (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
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

void disk_read_last_words(int file, char *words, size_t size)
{
    off_t start = lseek(file, 0, SEEK_CUR) - (off_t)size + 1;
    ssize_t length = pread(file, words, size - 1, start > 0 ? start : 0);
    while (length > 0 && words[length - 1] == '\n')
        length--;
    words[length > 0 ? length : 0] = '\0';
    for (char *newline = words; (newline = strchr(newline, '\n'));)
        *newline = ' ';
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
