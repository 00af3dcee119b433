#include "base/paths.h"

#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unistr.h>

enum { MOST_LINKS = 40 }; /* as in Linux */

char *path_to_utf8(const char *text)
{
    size_t length = strlen(text);
    if (!u8_check((const uint8_t *)text, length))
        return memory_printf("%s", text);
    uint8_t *converted = memory_zeroed(length + 1, 2), *end = converted;
    for (size_t i = 0; i < length; i++)
        end += u8_uctomb(end, (uint8_t)text[i], 2);
    return (char *)converted;
}

char *path_folder(const char *name)
{
    const char *slash = strrchr(name, '/');
    return memory_printf("%.*s", slash ? (int)(slash - name) + (slash == name) : 0, name);
}

char *path_normalize(const char *name)
{
    char *result = memory_zeroed(strlen(name) + 2, 1);
    bool absolute = name[0] == '/';
    size_t end = 0, removable = 0;
    if (absolute)
        result[end++] = '/';
    while (*name) {
        size_t length = strcspn(name, "/");
        bool up = length == 2 && strncmp(name, "..", 2) == 0;
        bool stay = length == 0 || (length == 1 && name[0] == '.');
        if (up && removable > 0) {
            const char *slash = memrchr(result, '/', end - 1);
            end = slash ? (size_t)(slash - result) + 1 : 0;
            removable--;
        } else if (!stay && !(up && absolute)) {
            memcpy(result + end, name, length);
            end += length;
            result[end++] = '/';
            removable += !up;
        }
        name += length + (name[length] == '/');
    }
    result[end > (size_t)absolute ? end - 1 : end] = '\0';
    return result;
}

static char *with_forward_slashes(const char *name)
{
    char *copy = path_to_utf8(name);
    for (char *slash = copy; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return copy;
}

char *path_join_reference(const char *model_name, const char *reference)
{
    char *model = with_forward_slashes(model_name), *folder = path_folder(model);
    char *tail = with_forward_slashes(reference);
    char *joined = memory_printf("%s/%s", folder[0] ? folder : ".", tail);
    char *result = path_normalize(joined);
    free(joined);
    free(tail);
    free(folder);
    free(model);
    return result;
}

void path_trim(char *text)
{
    static const char padding[] = " \t\r\n\"'";
    const char *start = text + strspn(text, padding);
    size_t length = strlen(start);
    while (length && strchr(padding, start[length - 1]))
        length--;
    memmove(text, start, length);
    text[length] = '\0';
}

void path_decode_percent(char *text)
{
    char *out = text;
    while (*text) {
        long byte = 0;
        if (text[0] == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]))
            byte = strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
        *out++ = (char)(byte ? byte : *text);
        text += byte ? 3 : 1;
    }
    *out = '\0';
}

static int fail_with(int error)
{
    errno = error == ENOTDIR || error == ENAMETOOLONG ? ENOENT : error;
    return -1;
}

/* Opens one entry of a folder. A link fails with ELOOP. Looking first keeps devices unopened;
 * looking again catches an entry that was swapped in between. */
static int open_entry(int folder, const char *name, mode_t type, int flags)
{
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return fail_with(errno);
    if ((status.st_mode & S_IFMT) != type)
        return fail_with(S_ISLNK(status.st_mode) ? ELOOP : ENOENT);
    int entry = openat(folder, name, flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (entry < 0)
        return fail_with(errno);
    if (fstat(entry, &status) == 0 && (status.st_mode & S_IFMT) == type)
        return entry;
    close(entry);
    return fail_with(ENOENT);
}

/* Opens a normalized name one component at a time, so that the kernel never follows a link: this
 * alone is what confines, and it needs no openat2, which sandboxes often lack. At a link it fails
 * with ELOOP, and the link's name is the first `*reached` bytes. */
static int open_without_links(int root, char *name, mode_t type, size_t *reached)
{
    if (name[0] == '/' || name[0] == '.' || strstr(name, "/."))
        return fail_with(EXDEV);
    if (!name[0])
        return open_entry(root, ".", type, O_RDONLY);
    int folder = root;
    for (char *component = name;;) {
        char *end = strchrnul(component, '/'), separator = *end;
        *end = '\0';
        int entry = separator ? open_entry(folder, component, S_IFDIR, O_PATH)
                              : open_entry(folder, component, type, O_RDONLY);
        int error = errno;
        *end = separator;
        *reached = (size_t)(end - name);
        if (folder != root)
            close(folder);
        if (entry < 0)
            return fail_with(error);
        if (!separator)
            return entry;
        folder = entry;
        component = end + 1;
    }
}

/* `name` with the link that its first `length` bytes name replaced by where it leads, or NULL with
 * errno. Nothing beyond the link is looked at, so no answer tells what exists outside. */
static char *replace_link(int root, const char *name, size_t length)
{
    char top[PATH_MAX], target[PATH_MAX];
    char *top_name = memory_printf("/proc/self/fd/%d", root);
    char *link_name = memory_printf("%s/%.*s", top_name, (int)length, name);
    bool resolved = realpath(top_name, top) && realpath(link_name, target);
    free(link_name);
    free(top_name);
    size_t shared = resolved && strcmp(top, "/") != 0 ? strlen(top) : 0;
    if (!resolved || strncmp(target, top, shared) != 0 ||
        (target[shared] != '/' && target[shared] != '\0')) {
        errno = resolved ? EXDEV : ENOENT;
        return NULL;
    }
    char *joined = memory_printf(".%s%s", target + shared, name + length);
    char *replaced = path_normalize(joined);
    free(joined);
    return replaced;
}

static int open_beneath(int root, const char *relative, mode_t type)
{
    if (strlen(relative) >= PATH_MAX)
        return fail_with(ENOENT);
    char *name = path_normalize(relative);
    int opened = -1, error = 0;
    for (int links = 0; name; links++) {
        size_t reached = 0;
        opened = open_without_links(root, name, type, &reached);
        bool follow = opened < 0 && errno == ELOOP && links < MOST_LINKS;
        char *next = follow ? replace_link(root, name, reached) : NULL;
        error = errno;
        free(name);
        name = next;
    }
    return opened >= 0 ? opened : fail_with(error == ELOOP ? ENOENT : error);
}

int path_open_beneath(int root, const char *relative)
{
    return open_beneath(root, relative, S_IFREG);
}

int path_open_folder_beneath(int root, const char *relative)
{
    return open_beneath(root, relative, S_IFDIR);
}
