/* What became of the jobs: a log line for each, totals, and the most recent with their JSON. */
#pragma once

#include "server/front/ticket.h"

enum { LATENCY_BUCKETS = 13 };

extern const double latency_bounds_s[LATENCY_BUCKETS];

struct latency_histogram {
    uint64_t at_most[LATENCY_BUCKETS], count;
    double sum_s;
};

struct job_totals {
    uint64_t done, failed[ERROR_CODE_COUNT], frames;
    struct latency_histogram whole, waiting;
};

struct history *history_create(void);
void history_destroy(struct history *history);

/* Lists a sequence while it runs. */
void history_note_start(struct history *history, const struct ticket *ticket);

/* `err` is NULL for a job that is done. */
void history_note_end(struct history *history, const struct ticket *ticket,
                      const struct error *err);

const struct job_totals *history_totals(const struct history *history);

/* That owner's jobs, newest first. The caller deletes the list. */
cJSON *history_describe_recent(const struct history *history, uint64_t owner);
