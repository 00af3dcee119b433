/* The flags that change a job. */
#pragma once

#include "clients/deferctl/session/commands.h"

/* Applies --set after the others, and --format and --quality last. `files`, unless it is NULL, has
 * the names that the changed job takes for files: those that were typed, and exist in the current
 * folder, are made absolute. */
bool job_edits_apply(cJSON *job, const struct options *options, const struct string_set *files,
                     struct error *err);

/* Whether any flag may name a file. */
bool job_edits_name_files(const struct options *options);

/* Gives this format to each output that names none. */
void job_edits_prefer_format(cJSON *job, const char *format);
