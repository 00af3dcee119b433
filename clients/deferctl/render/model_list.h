/* The models of a batch, and the name that each one's picture gets. */
#pragma once

#include "base/error.h"

#include <stddef.h>

struct listed_model {
    char *path;     /* as typed, or found in a folder */
    char *identity; /* its folder's real path, and its own name */
    char *name;     /* under the output folder, without a suffix; no two are equal */
    size_t below;   /* the bytes at the end of `path` that lie below what was typed */
};

/* Zeroed: empty. */
struct model_list {
    struct listed_model *items;
    size_t count, capacity;
    size_t unreadable; /* folders, each of which has been reported */
};

/* Takes files as they are, and searches folders, by the alphabet and without what is hidden.
 * Fails if there is no model at all. */
bool model_list_fill(struct model_list *list, const char *const *paths, size_t count,
                     struct error *err);
void model_list_release(struct model_list *list);
