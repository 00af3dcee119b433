/* Finding the file that a misspelt reference means. Every candidate goes through
 * path_open_beneath, so a repair reaches nothing that a correct name could not. */
#include "protocol/paths.h"

#include "protocol/memory.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unicase.h>
#include <uninorm.h>
#include <unistd.h>

enum {
    MOST_LISTINGS = 128, /* links can make the ways to spell one name grow exponentially */
    LONGEST_TAIL = 16,   /* components */
};

/* How far a name is from the one that was asked for; these add up along a path. */
enum { SAME_BYTES = 0, SAME_TEXT = 1, SAME_LETTERS = 1000, DIFFERENT = -1 };

struct search {
    int root, listings;
    char *best;
    int best_distance;
    bool tied;
};

/* A name without its percent-escapes and in one normal form, and that with its case folded. */
struct spelling {
    char *text, *letters;
};

static struct spelling spelling_of(const char *name)
{
    char *decoded = memory_printf("%s", name);
    path_decode_percent(decoded);
    uint8_t *utf8 = (uint8_t *)path_to_utf8(decoded);
    size_t size = strlen((char *)utf8) + 1, ignored = 0;
    struct spelling spelling = {
        .text = (char *)u8_normalize(UNINORM_NFD, utf8, size, NULL, &ignored),
        .letters = (char *)u8_casefold(utf8, size, NULL, UNINORM_NFD, NULL, &ignored),
    };
    if (!spelling.text || !spelling.letters)
        memory_exhausted();
    free(utf8);
    free(decoded);
    return spelling;
}

static void spelling_release(struct spelling *spelling)
{
    free(spelling->text);
    free(spelling->letters);
}

char *path_fold(const char *name)
{
    struct spelling spelling = spelling_of(name);
    free(spelling.text);
    return spelling.letters;
}

static bool is_plain_ascii(const char *name)
{
    for (; *name; name++)
        if (*name == '%' || (unsigned char)*name >= 0x80)
            return false;
    return true;
}

static int distance_between(const char *entry, const char *asked, const struct spelling *wanted)
{
    if (strcmp(entry, asked) == 0)
        return SAME_BYTES;
    if (is_plain_ascii(entry) && strcasecmp(entry, wanted->letters) != 0)
        return DIFFERENT; /* nearly every entry of a large folder, without allocating */
    struct spelling found = spelling_of(entry);
    int distance = strcmp(found.text, wanted->text) == 0         ? SAME_TEXT
                   : strcmp(found.letters, wanted->letters) == 0 ? SAME_LETTERS
                                                                 : DIFFERENT;
    spelling_release(&found);
    return distance;
}

static void consider_file(struct search *search, const char *name, int distance)
{
    if (search->best && distance > search->best_distance)
        return;
    int file = path_open_beneath(search->root, name);
    if (file < 0)
        return;
    close(file);
    search->tied = search->best && distance == search->best_distance;
    free(search->best);
    search->best = memory_printf("%s", name);
    search->best_distance = distance;
}

/* Considers each file that is spelt like `rest` under `folder`. */
static void search_folder(struct search *search, const char *folder, const char *rest, int distance)
{
    int opened =
        search->listings++ < MOST_LISTINGS ? path_open_folder_beneath(search->root, folder) : -1;
    if (opened < 0)
        return;
    DIR *listing = fdopendir(opened);
    if (!listing)
        memory_exhausted();
    const char *end = strchrnul(rest, '/');
    char *asked = memory_printf("%.*s", (int)(end - rest), rest);
    struct spelling wanted = spelling_of(asked);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        int step = distance_between(entry->d_name, asked, &wanted);
        if (step == DIFFERENT || entry->d_name[0] == '.')
            continue;
        char *name = memory_printf("%s%s%s", folder, folder[0] ? "/" : "", entry->d_name);
        if (*end)
            search_folder(search, name, end + 1, distance + step);
        else
            consider_file(search, name, distance + step);
        free(name);
    }
    spelling_release(&wanted);
    free(asked);
    closedir(listing);
}

/* Tries ever shorter tails of `name` under the model's folder, until one fits. */
static void search_tails(struct search *search, const char *name, const char *model_folder)
{
    size_t slashes = 0;
    for (const char *c = name; *c; c++)
        slashes += *c == '/';
    for (const char *slash = name; !search->best && (slash = strchr(slash, '/')); slashes--) {
        slash++;
        if (slashes <= LONGEST_TAIL)
            search_folder(search, model_folder, slash, 0);
    }
}

char *path_repair(int root, const char *relative, const char *model_folder)
{
    int file = path_open_beneath(root, relative), error = errno;
    if (file >= 0) {
        close(file);
        return path_normalize(relative);
    }
    if ((error != ENOENT && error != EXDEV) || strlen(relative) >= PATH_MAX)
        return NULL;

    char *name = path_normalize(relative);
    struct search search = {.root = root};
    search_folder(&search, "", name, 0);
    search_tails(&search, name, model_folder);
    free(name);
    if (search.best && !search.tied)
        return search.best;
    free(search.best);
    errno = search.tied ? ENOTUNIQ : error;
    return NULL;
}

int path_open_repaired(int root, const char *relative, const char *model_folder)
{
    char *name = path_repair(root, relative, model_folder);
    int file = name ? path_open_beneath(root, name) : -1, error = errno;
    free(name);
    errno = error;
    return file;
}
