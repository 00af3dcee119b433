/* What each frame of a parsed job shows. */
#pragma once

#include "protocol/job.h"

/* The scene of frame `index`: the job's, with that frame's changes, its time if the job animates,
 * and the default environment decided. If the frame changes objects, `objects` lives in `arena`;
 * otherwise it is the job's own array. */
struct job_scene job_frame_scene(const struct job *job, size_t index, struct arena *arena);

/* `object` with a frame's changes merged in. A merged material lives in `arena`. */
struct job_object job_object_changed(const struct job_object *object,
                                     const struct job_object *changes, struct arena *arena);

const struct job_camera *job_frame_camera(const struct job *job, size_t index);
