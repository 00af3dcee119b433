/* The files under a root that a reference could mean, for path_match to choose from. Folders are
 * read when they are first needed, outwards from the model's, and only so many. A listing holds
 * nothing that path_open_beneath would refuse. One thread at a time. */
#pragma once

#include "base/arena.h"
#include "base/string_set.h"

#include <stdint.h>
#include <time.h>

/* Of one root. A zeroed one has read nothing. */
struct path_listing {
    struct listed_file {
        uint64_t key;
        const char *name;
    } * files;
    size_t count, capacity;
    struct string_set starts; /* the folders that it has spread from */
    bool complete;
    long entries; /* read so far; a folder counts as several */
    time_t started;
    struct arena arena;
};

/* Adds to `names` the namesakes of `reference` under the open folder `root`, each after `label` and
 * a slash. `folder` is the model's, relative to the root, or NULL if that lies outside. Beyond the
 * model's folder there are only images, meshes, MTL files and buffers, so that no model and no
 * server can have the root searched for anything else. */
void path_listing_find(struct path_listing *listing, int root, const char *label,
                       const char *folder, const char *reference, struct string_set *names);

void path_listing_release(struct path_listing *listing);
