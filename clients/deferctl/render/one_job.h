/* One job or model, rendered to a file, a folder, a stream or a video. */
#pragma once

#include "clients/deferctl/session/local_job.h"

struct one_job {
    const char *source;
    /* In a batch: where it goes in place of --output, without a suffix; and the files that any of
     * the batch's jobs read. */
    const char *stem;
    const struct job_files *inputs;
};

/* The options as they change the job: the kind of video is no format of an output. */
struct options one_job_options(const struct options *options);

bool one_job_render(const struct one_job *job, const struct options *options,
                    struct connection *server, struct error *err);
