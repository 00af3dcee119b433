/* Which layers of which objects differ between two recordings. */
#pragma once

#include "clients/deferctl/test/outcome.h"
#include "clients/deferctl/test/subjects.h"

/* Set the first three members, and leave the rest zero. */
struct changes {
    double tolerance;
    struct outcome *gallery;   /* gets pictures of the first frames that fail; may be NULL */
    const char *gallery_title; /* added to each one's title */

    struct subjects subjects;
    size_t changed[LAYER_COUNT];
    size_t failed_frames, first_failed_frame;
};

/* The recordings must have one size and length, and outlive `changes`. Fails only if a file is
 * broken. */
bool changes_find(struct changes *changes, const struct recording *before,
                  const struct recording *after, struct error *err);

void changes_release(struct changes *changes);

/* Whether two members of manifests agree but for rounding. */
bool values_agree(const cJSON *a, const cJSON *b);

/* Adds one frame's picture from both recordings, which may differ in size, without comparing. */
bool gallery_add_pictures(struct outcome *gallery, const struct recording *before,
                          const struct recording *after, size_t frame, struct error *err);
