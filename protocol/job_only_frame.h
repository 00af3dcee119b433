/* A job with `only_frame` gives one frame of its sequence, which replies count as frame 0. */
#pragma once

#include "protocol/job.h"

static inline size_t job_given_frame_count(const struct job *job, size_t sequence_length)
{
    return job->only_frame.given ? 1 : sequence_length;
}

static inline size_t job_place_in_sequence(const struct job *job, size_t given_frame)
{
    return job->only_frame.given ? (size_t)job->only_frame.value : given_frame;
}

/* Whether its files' names have the frame's number in them. */
static inline bool job_numbers_frames(const struct job *job)
{
    return job->frames.sequence != SEQUENCE_SINGLE && !job->only_frame.given;
}

/* Fails if `only_frame` is past the end. */
bool job_check_only_frame(const struct job *job, size_t sequence_length, struct error *err);
