/* The parser of jobs. */
#pragma once

#include "protocol/job.h"

struct cJSON;

/* json_parse_into, within a job's limit on nesting. */
struct cJSON *job_read_json(struct arena *arena, struct bytes text, const struct limits *limits,
                            enum error_code code, struct error *err);

/* Checks a job and copies it out of `json`. Fails with invalid_job, unsupported or limit, and the
 * path of the field. Release the job whether or not this succeeds. */
bool job_parse(struct job *job, const struct cJSON *json, const struct limits *limits,
               struct error *err);

/* The same from text, which need not end in a NUL. A syntax error names its line and column. */
bool job_parse_text(struct job *job, struct bytes text, const struct limits *limits,
                    struct error *err);

void job_release(struct job *job);
