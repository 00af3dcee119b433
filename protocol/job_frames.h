/* What each frame of a parsed job shows. */
#pragma once

#include "protocol/job.h"

/* A job's objects, taken from frame to frame in any order. Zeroed: they are as the job has them. */
struct frame_objects {
    struct job_object *objects;    /* a copy, once a frame has changed any */
    const struct job_frame *frame; /* whose changes are in it */
    struct arena materials;
    size_t *changed; /* the places at which the latest frame may differ from the one before it */
    size_t changed_count, changed_capacity;
};

void frame_objects_release(struct frame_objects *kept);

/* The scene of frame `index`: the job's, with that frame's changes, its time if the job animates,
 * and the default environment decided. Its objects last until `kept` is used again. */
struct job_scene job_frame_scene(const struct job *job, size_t index, struct frame_objects *kept);

/* `object` with a frame's changes merged in. A merged material lives in `arena`. */
struct job_object job_object_changed(const struct job_object *object,
                                     const struct job_object *changes, struct arena *arena);
