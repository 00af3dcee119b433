#include "protocol/job_only_frame.h"

bool job_check_only_frame(const struct job *job, size_t sequence_length, struct error *err)
{
    if (job_place_in_sequence(job, 0) < sequence_length)
        return true;
    error_set(err, ERROR_INVALID_JOB, "there is no frame %d: the last is %zu",
              job->only_frame.value, sequence_length - 1);
    error_set_path(err, "only_frame");
    return false;
}
