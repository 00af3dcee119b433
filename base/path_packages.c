#include "base/path_packages.h"

#include "base/memory.h"
#include "base/path_match.h"
#include "base/paths.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MANIFEST_BYTES = 1 << 16 }; /* that are read; the name comes first */

/* Manifests */

char *package_name_in(struct bytes manifest)
{
    char *text =
        memory_printf("%.*s", manifest.size < MANIFEST_BYTES ? (int)manifest.size : MANIFEST_BYTES,
                      manifest.size ? (const char *)manifest.data : "");
    const char *at = text;
    while (at && (at = strchr(at, '<')) && strncmp(at, "<name>", 6) != 0)
        at = strncmp(at, "<!--", 4) == 0 ? strstr(at, "-->") : at + 1;
    char *name = at ? memory_printf("%.*s", (int)strcspn(at + 6, "<"), at + 6) : NULL;
    if (name)
        path_trim(name);
    free(text);
    return name;
}

char *package_name_beneath(int root, const char *folder)
{
    char *path = memory_printf("./%s/" PACKAGE_MANIFEST, folder);
    int file = path_open_beneath(root, path);
    free(path);
    if (file < 0)
        return NULL;
    uint8_t *text = memory_resize(NULL, MANIFEST_BYTES, 1);
    ssize_t size = read(file, text, MANIFEST_BYTES);
    char *name = package_name_in((struct bytes){text, size > 0 ? (size_t)size : 0});
    free(text);
    close(file);
    return name;
}

/* References */

char *path_after_package_scheme(const char *reference)
{
    static const char *const schemes[] = {"package:/", "model:/"}; /* the second is Gazebo's */
    char *plain = path_join_reference("", reference), *rest = NULL;
    for (size_t i = 0; !rest && i < COUNT_OF(schemes); i++) {
        const char *found = strcasestr(plain, schemes[i]);
        if (found && (found == plain || found[-1] == '/'))
            rest = memory_printf("%s", found + strlen(schemes[i]));
    }
    free(plain);
    return rest;
}

char *path_package_name(const char *reference)
{
    char *name = path_after_package_scheme(reference);
    if (name && strchr(name, '/')) {
        *strchr(name, '/') = '\0';
        return name;
    }
    free(name);
    return NULL;
}

/* Cuts off the last component, or returns false if there is none. */
static bool go_up(char *path)
{
    char *slash = strrchr(path, '/');
    bool any = path[0];
    *(slash ? slash : path) = '\0';
    return any;
}

enum verdict { UNNAMED, THIS_PACKAGE, ANOTHER_PACKAGE };

static enum verdict judge_folder(const char *folder, const char *package,
                                 struct package_reader reader)
{
    if (path_common_tail(folder, package))
        return THIS_PACKAGE;
    char *name = reader.name_of(reader.context, folder);
    enum verdict verdict = !name                        ? UNNAMED
                           : strcmp(name, package) == 0 ? THIS_PACKAGE
                                                        : ANOTHER_PACKAGE;
    free(name);
    return verdict;
}

char *path_in_own_package(const char *reference, const char *folder, struct package_reader reader)
{
    char *package = path_package_name(reference);
    if (!package)
        return NULL;
    char *above = memory_printf("%s", folder), *named = path_after_package_scheme(reference),
         *path = NULL;
    do {
        if (judge_folder(above, package, reader) == THIS_PACKAGE)
            path = memory_printf("%s%s", above, named + strlen(package));
    } while (!path && go_up(above));
    free(named);
    free(above);
    free(package);
    return path;
}

/* Matching */

/* The better first. */
enum standing { IN_OWN_PACKAGE, IN_PACKAGE, PLAUSIBLE, EXCLUDED };

struct question {
    const char *reference;
    char *folder;  /* normalized */
    char *package; /* NULL if the reference names none */
    const char *rest;
    struct package_reader reader;
};

static long count_components(const char *path)
{
    long count = 0;
    for (; *path; path++)
        count += *path != '/' && (path[1] == '/' || !path[1]);
    return count;
}

/* Both are normalized. Going up out of `folder` also leads above it. */
static bool is_at_or_above(const char *above, const char *folder)
{
    size_t length = strlen(above);
    if (strspn(above, "./") == length)
        return true;
    return strncmp(above, folder, length) == 0 && (!folder[length] || folder[length] == '/');
}

/* Cuts `path` short. */
static bool fits_from_above(const struct question *question, char *path)
{
    long tail = path_common_tail(path, question->reference);
    for (long i = 0; i < tail; i++)
        go_up(path);
    bool is_bare = !strpbrk(question->reference, "/\\");
    return is_at_or_above(path, question->folder) ||
           (is_bare && is_at_or_above(question->folder, path));
}

static enum standing judge_name(const struct question *question, const char *name)
{
    char *path = path_normalize(name), *holder = memory_printf("%s", path);
    long depth = question->package ? count_components(question->rest) : 0;
    enum verdict verdict = UNNAMED;
    if (depth && path_common_tail(path, question->rest) == depth) {
        while (depth--)
            go_up(holder);
        verdict = judge_folder(holder, question->package, question->reader);
    }
    enum standing standing = PLAUSIBLE;
    if (verdict == THIS_PACKAGE)
        standing = is_at_or_above(holder, question->folder) ? IN_OWN_PACKAGE : IN_PACKAGE;
    else if (path_kind_of(question->reference) == PATH_MESH &&
             (verdict == ANOTHER_PACKAGE || !fits_from_above(question, path)))
        standing = EXCLUDED;
    free(holder);
    free(path);
    return standing;
}

const char *path_match_reference(const char *reference, const char *folder,
                                 const char *const *names, size_t count,
                                 struct package_reader reader, char **doubt)
{
    char *named = path_after_package_scheme(reference);
    struct question question = {reference, path_normalize(folder), path_package_name(reference),
                                .reader = reader};
    question.rest = question.package ? named + strlen(question.package) + 1 : NULL;
    const char **best = memory_zeroed(count, sizeof *best);
    size_t best_count = 0;
    enum standing best_standing = PLAUSIBLE;
    for (size_t i = 0; i < count; i++) {
        enum standing standing = judge_name(&question, names[i]);
        if (standing < best_standing) {
            best_standing = standing;
            best_count = 0;
        }
        if (standing == best_standing)
            best[best_count++] = names[i];
    }
    const char *match = path_match(reference, folder, best, best_count, doubt);
    free(best);
    free(question.package);
    free(question.folder);
    free(named);
    return match;
}
