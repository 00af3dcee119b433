/* A job from this machine: read, changed by the command line, checked, and its files found. */
#pragma once

#include "clients/deferctl/session/commands.h"
#include "clients/deferctl/session/job_files.h"
#include "clients/deferctl/session/job_path.h"

/* Start with a zeroed one, and release it also after a failure. */
struct local_job {
    const char *source; /* a job's file, a model, or "-" */
    char *folder;       /* that its file names are relative to */
    cJSON *json;
    struct job job; /* `json` as local_job_check last saw it */
    struct job_files files;
};

/* Reads `source`, applies the flags that change a job, checks the result and hashes its
 * files. A private daemon starts meanwhile. The server is asked for its limits only by a job that
 * is beyond the usual ones. */
bool local_job_load(struct local_job *local, const char *source, const struct options *options,
                    struct connection *server, struct error *err);

/* Fails if the flags make no valid job of a model. */
bool local_job_try_options(const struct options *options, struct connection *server,
                           struct error *err);

/* Parses `json` again, after a change that names no new file. */
bool local_job_check(struct local_job *local, struct connection *server, struct error *err);

/* Whether `path` is the job's own file or one that it has read. */
bool local_job_reads(const struct local_job *local, const char *path);
bool local_job_check_not_input(const struct local_job *local, const char *path, struct error *err);

void local_job_release(struct local_job *local);
