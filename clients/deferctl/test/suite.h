/* What a folder holds to be tested: its jobs, its bare models, and baselines that have neither. */
#pragma once

#include "clients/deferctl/session/commands.h"

struct suite_job {
    char *name; /* a job's stem, or a model's path in the folder; also its baseline's */
    char *path;
    bool is_model;
};

/* Zeroed: empty. */
struct suite {
    struct suite_job *jobs;
    size_t count, capacity;
    char *baselines;         /* the folder that holds them all */
    struct string_set stale; /* the names of those whose job or camera has gone */
};

/* The first operand is the folder, and any others choose among its jobs. Fails if there is no job,
 * or if one of them chooses none. Release it also after a failure. */
bool suite_find(struct suite *suite, const struct options *options, struct error *err);
void suite_release(struct suite *suite);
