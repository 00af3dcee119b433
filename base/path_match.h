/* Which file a model means by a name that does not exist as written. This is the only place that
 * decides it: the names come from a folder (path_listing.h), from a form, or from a client's offer
 * in the job's `files`. Nothing here touches a disk. Any thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum path_kind { PATH_IMAGE, PATH_MATERIALS, PATH_BUFFER, PATH_MESH, PATH_OTHER };

/* Told from the suffix. */
enum path_kind path_kind_of(const char *name);

/* Equal for two names if one could stand for the other, whatever their folders. */
uint64_t path_match_key(const char *name);

/* How many components at the ends of two paths are the same, apart from their spelling. */
long path_common_tail(const char *a, const char *b);

/* The one of `names` that a model in `folder` means by `reference`, or NULL. The folder and the
 * names start from the same place. Letter case, normal form, percent-escapes, padding, a blank for
 * an underscore and one image suffix for another are overlooked. The first of these decides:
 *
 *   1. the file is where the reference says;
 *   2. more folders at the end of its path match;
 *   3. it is fewer folders up from the model;
 *   4. it has the same suffix;
 *   5. it is fewer folders down;
 *   6. its suffix is the better one, and then its spelling the closer.
 *
 * If several are left, sets *doubt to a cause that names them, which the caller frees. */
const char *path_match(const char *reference, const char *folder, const char *const *names,
                       size_t count, char **doubt);
