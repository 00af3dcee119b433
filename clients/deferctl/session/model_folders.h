/* Where a file that a model refers to may come from: that model's folder, the ROS package around
 * a URDF, or --root. A name from a model or a server reaches the disk only through here. */
#pragma once

#include "base/error.h"
#include "base/path_listing.h"
#include "base/string_set.h"

/* A zeroed one has no models and no root. */
struct model_folders {
    char *root;              /* absolute, or NULL */
    struct string_set names; /* each folder as the job spells it, normalized */
    struct model_folder {
        char *path;                  /* on this machine, absolute */
        char *package;               /* the same for the package around it, if it has a URDF */
        struct path_listing listing; /* of the outer of these, if the root does not hold it */
    } * places;                      /* for each name */
    struct string_set ancestors;     /* the folders above those names */
    size_t *below;                   /* for each ancestor: the place of one name under it */
    size_t place_capacity, below_capacity;
    struct path_listing under_root;
    char *doubt; /* path_match's, after model_folders_open has failed with ENOTUNIQ */
};

bool model_folders_set_root(struct model_folders *folders, const char *root, struct error *err);

/* Notes that the model which the job calls `name` is the file at `path`. */
void model_folders_add(struct model_folders *folders, const char *name, const char *path);

/* Opens the file that the `files` map would call `name`, or else its best match, and sets *path,
 * which the caller frees. Fails like path_open_beneath, or with ENOTUNIQ if several fit. */
int model_folders_open(struct model_folders *folders, const char *name, char **path);

void model_folders_release(struct model_folders *folders);
