/* A job's frames: how many there are, what each one shows, and from where. */
#pragma once

#include "protocol/job_frames.h"
#include "protocol/job_views.h"
#include "renderer/scene/camera.h"
#include "renderer/scene/object_bounds.h"

/* One frame's scene. For another frame, only the objects that differ are built anew. */
struct shot {
    struct job_scene setting;
    struct scene scene;
    struct view view; /* the one that was asked for last */
    bool built;
    struct mat4 spin; /* in a spin, from the first frame's world to this one's */
    size_t index;
    struct frame_objects objects;
    struct framed_subject *framed; /* for each view */
};

/* A long list takes long to look through, so a sequence is opened a frame at a time. */
struct sequence_opening {
    enum { OPENING_BEGINS, OPENING_READS_AHEAD, OPENING_SWEEPS, OPENING_IS_DONE } stage;
    size_t next;        /* the stage's frame or step */
    size_t optional;    /* files that need not have been read ahead */
    size_t sweep_steps; /* evenly spaced frames after the first */
    bool sweeps, changed_assets;
};

struct sequence_state {
    const struct job *job;
    struct library *library;
    bool coverage_only;
    size_t first_drawn; /* no earlier frame will be asked for, except as the one before it */
    struct sequence_opening opening;
    size_t frame_count;
    bool swaps_objects, ground_changes; /* from frame to frame */
    struct framing *framings;           /* for each view */
    struct box *swept;                  /* for each object, if any moves */
    struct box *object_bounds;          /* in the first frame */
    uint16_t *object_ids;               /* the same */
    struct shot
        shots[3]; /* the frame that is drawn; for motion blur the one before; for flow the next */
    struct shot unspun; /* in a spin, the first frame, which places the camera */
    struct vec3 pivot;  /* that a spin turns about */
    struct object_bounds latest_bounds;
    size_t frames_held;      /* begun since the library last started afresh */
    size_t first_held_bytes; /* for the first of them */
};

/* Fill in the first four members, and call it until the sequence is open. That finds the files of
 * every frame, or fails with ERROR_MISSING_FILES after noting all that is wanted. Release it
 * whether or not this succeeds. */
bool sequence_open_further(struct sequence_state *sequence, struct error *err);

static inline bool sequence_is_open(const struct sequence_state *sequence)
{
    return sequence->opening.stage == OPENING_IS_DONE;
}

void sequence_release(struct sequence_state *sequence);

/* Before each frame's shots. If earlier frames' assets have piled up, it gives them back to the
 * cache, and every shot goes with them. */
void sequence_begin_frame(struct sequence_state *sequence);

/* After a frame has failed: whether earlier frames' assets may have put it past a limit. They are
 * then given back, and it is worth another try. */
bool sequence_make_room(struct sequence_state *sequence);

/* For each object, whether its id or bounds in frame `index` differ from those in the first, which
 * `latest_bounds` then has. That frame must be in shots[0]. The caller frees the list. */
bool *sequence_moved_objects(struct sequence_state *sequence, size_t index);

/* Sets up frame `index` in shots[slot], for one of the job's views. They share its scene. */
const struct shot *sequence_shot(struct sequence_state *sequence, int slot, size_t index,
                                 size_t view, struct error *err);
