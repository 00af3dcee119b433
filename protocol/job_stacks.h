/* Outputs with `stack`: one array for all of a job's frames. */
#pragma once

#include "base/error.h"
#include "protocol/job.h"
#include "protocol/limits.h"

/* The place of the first output that comes with every frame; output_count if all are stacked. */
size_t job_first_unstacked_output(const struct job *job);

/* The most memory that the job's stacks take while they are gathered. */
uint64_t job_stack_bytes(const struct job *job, size_t frame_count);

bool job_check_stack_bytes(const struct job *job, size_t frame_count, const struct limits *limits,
                           struct error *err);

/* Whether any frame lets its background's alpha through. */
bool job_find_transparent_frame(const struct job *job);
