/* What a change can be said of: the background, objects and their models' nodes. Each is matched
 * between two recordings, and has a name for sentences. */
#pragma once

#include "clients/deferctl/test/recording.h"

enum side { BEFORE, AFTER };

struct subject {
    char *name;
    size_t whole;            /* the object that a node is of, or else the subject's own place */
    const cJSON *entries[2]; /* in each manifest, or NULL */

    const cJSON *bounds[2]; /* in the frame that is being compared */
    bool moved_in_frame, resized_in_frame;
    bool moved, resized; /* in a frame that fails */
    /* Pixels, in the frames where that layer fails: all, and those that show it on both sides. In
     * `color`, the latter are also away from any change in another layer. */
    size_t changed[LAYER_COUNT], changed_within[LAYER_COUNT];
};

/* Start with a zeroed one. */
struct subjects {
    bool one_model;        /* set this if a node's name needs no object's */
    struct subject *items; /* the first is the background */
    size_t count, capacity;
    uint32_t *of_id[2], *of_node[2];
    size_t *of_object[2], object_counts[2]; /* by their places in the manifests */
    bool knows_nodes;                       /* on both sides */
    struct string_set node_keys;
    size_t *of_node_key;
};

void subjects_match(struct subjects *subjects, const struct recording *const recordings[2]);

/* The place of what has this value in the layer `id`. */
size_t subject_with_id(struct subjects *subjects, enum side side, unsigned id);

void subjects_release(struct subjects *subjects);
