/* A job's frames: how many there are, what each one shows, and from where. */
#pragma once

#include "renderer/scene/camera.h"
#include "renderer/scene/object_bounds.h"

/* One frame's scene. It serves later frames too, as long as they change no object. */
struct shot {
    struct job_scene setting;
    struct scene scene;
    struct view view;
    bool built;
    bool as_in_job; /* no frame has changed its objects */
    struct arena arena;
};

struct sequence_state {
    const struct job *job;
    struct library *library;
    bool coverage_only;
    size_t frame_count;
    struct framing framing;
    struct box *swept;         /* for each object, if any moves */
    struct box *object_bounds; /* in the first frame */
    uint16_t *object_ids;      /* the same */
    struct shot shots[2];      /* the frame that is drawn, and for motion blur the one before */
    struct object_bounds latest_bounds;
};

/* Fill in the first three members. Loads every asset of every frame, or fails with
 * ERROR_MISSING_FILES after noting all that is wanted. Release it whether or not this succeeds. */
bool sequence_open(struct sequence_state *sequence, struct error *err);
void sequence_release(struct sequence_state *sequence);

/* Sets up frame `index` in shots[slot]. */
const struct shot *sequence_shot(struct sequence_state *sequence, int slot, size_t index,
                                 struct error *err);
