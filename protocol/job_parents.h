/* The `parent` of objects: the search for cycles, in the job and in each frame. */
#pragma once

#include "protocol/job.h"

/* Zeroed: nothing has been searched. Its memory is the job's. */
struct parent_search {
    struct parent_link *links; /* for each object */
    size_t walks;
};

/* Both fail with invalid_job at the `parent` that closes a cycle. The parents' places are known. */
bool job_check_parents(struct parent_search *search, struct job *job, struct error *err);
bool job_check_frame_parents(struct parent_search *search, struct job *job,
                             const struct job_frame *frame, struct error *err);
