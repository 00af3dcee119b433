/* Changes, put into words. */
#pragma once

#include "clients/deferctl/test/changes.h"

/* One line on what changed, such as "normals changed on `door`; albedo and depth did not". At least
 * one frame must have failed. Free the result. */
char *explain_changes(const struct changes *changes);

/* Adds a line for each layer that changed, one on which of the frames did, and one for each object
 * if explain_changes has to leave some out. */
void explain_details(const struct changes *changes, const struct recording *recording,
                     struct string_set *details);

/* How the camera of the first frame where it differs has changed, or NULL. Free the result. */
char *explain_camera(const struct recording *before, const struct recording *after);
