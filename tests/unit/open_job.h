/* A job of shapes and inline meshes, opened as a worker does but with no GL context. */
#pragma once

#include "protocol/job_parse.h"
#include "renderer/scene/sequence.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Zeroed: closed. */
struct open_job {
    struct job job;
    struct cache cache;
    struct library library;
    struct sequence_state sequence;
    struct string_set warnings;
};

/* Frees `json`, in which apostrophes stand for double quotes. */
static inline void open_job_from(struct open_job *open, char *json)
{
    static const struct file_locations nowhere;
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    struct error err = {0};
    if (!job_parse_text(&open->job, (struct bytes){(uint8_t *)json, strlen(json)}, &default_limits,
                        &err))
        fail_msg("%s: %s", err.path, err.message);
    free(json);
    open->library = (struct library){.limits = &default_limits,
                                     .files = files_create(&open->job, &nowhere, &default_limits),
                                     .warnings = &open->warnings,
                                     .hold = {.cache = &open->cache}};
    open->sequence = (struct sequence_state){.job = &open->job, .library = &open->library};
    while (!sequence_is_open(&open->sequence))
        assert_true(sequence_open_further(&open->sequence, &err));
}

static inline void open_job_close(struct open_job *open)
{
    if (open->sequence.library) {
        sequence_release(&open->sequence);
        library_release(&open->library);
    }
    cache_release(&open->cache);
    string_set_release(&open->warnings);
    job_release(&open->job);
}
