/* ROS packages, which a robot's references name as package://NAME/REST. A package is a folder that
 * is called NAME, or whose package.xml says so. Any thread. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

#define PACKAGE_MANIFEST "package.xml"

/* NAME, or NULL for another kind of reference. It may have been joined with a folder, as in
 * "urdf/package:/NAME/REST". Free the result. */
char *path_package_name(const char *reference);
/* The same for "NAME/REST", normalized. */
char *path_after_package_scheme(const char *reference);

/* The name in the text of a package.xml, or NULL. Free the result. */
char *package_name_in(struct bytes manifest);
/* The same for the package.xml in `folder` under the open folder `root`. */
char *package_name_beneath(int root, const char *folder);

/* What the package.xml in a folder says, as package_name_in does. */
struct package_reader {
    char *(*name_of)(void *context, const char *folder);
    void *context;
};

/* If the reference's package is `folder` or one above it: that, a slash and REST. Else NULL. Free
 * the result. */
char *path_in_own_package(const char *reference, const char *folder, struct package_reader reader);

/* path_match for what a model refers to, which prefers the files of the package that it names.
 * Robots' meshes share their names, so a mesh is never taken from another package or folder: what
 * leads to it from the model's folder, or from one above, must be how the reference ends. */
const char *path_match_reference(const char *reference, const char *folder,
                                 const char *const *names, size_t count,
                                 struct package_reader reader, char **doubt);
