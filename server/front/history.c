#include "server/front/history.h"

#include "base/memory.h"
#include "server/front/log.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    LARGEST_LISTED_JOB = 1 << 20,
    OWNER_RECORDS = 50,
    OWNER_BYTES = 4 << 20,
    FULL_OWNERS = 8, /* all owners together keep this many times as much as one */
};

const double latency_bounds_s[LATENCY_BUCKETS] = {0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25,
                                                  0.5,   1,     2.5,  10,    60,   600};

struct record {
    uint64_t serial, owner, frames;
    char origin[80], watch[LONGEST_WATCH_KEY + 1];
    time_t time;
    double milliseconds;
    bool running, failed;
    struct error error;
    char *job, *attachments; /* JSON, or NULL */
    size_t bytes;
    TAILQ_ENTRY(record) link;
};

struct history {
    struct job_totals totals;
    TAILQ_HEAD(, record) records; /* newest first */
};

static void forget(struct history *history, struct record *record)
{
    TAILQ_REMOVE(&history->records, record, link);
    free(record->job);
    free(record->attachments);
    free(record);
}

struct history *history_create(void)
{
    struct history *history = memory_zeroed(1, sizeof *history);
    TAILQ_INIT(&history->records);
    return history;
}

void history_destroy(struct history *history)
{
    for (struct record *record = TAILQ_FIRST(&history->records), *next; record; record = next) {
        next = TAILQ_NEXT(record, link);
        forget(history, record);
    }
    free(history);
}

/* After a record of `owner` was added. One busy owner does not push out the jobs of others. */
static void forget_excess(struct history *history, uint64_t owner)
{
    size_t own_count = 0, own_bytes = 0, count = 0, bytes = 0;
    for (struct record *record = TAILQ_FIRST(&history->records), *next; record; record = next) {
        next = TAILQ_NEXT(record, link);
        bool is_own = record->owner == owner;
        own_count += is_own;
        own_bytes += is_own ? record->bytes : 0;
        if (is_own && (own_count > OWNER_RECORDS || own_bytes > OWNER_BYTES)) {
            forget(history, record);
            continue;
        }
        bytes += record->bytes;
        if (++count > (size_t)FULL_OWNERS * OWNER_RECORDS ||
            bytes > (size_t)FULL_OWNERS * OWNER_BYTES)
            forget(history, record);
    }
}

static struct record *record_of(struct history *history, const struct ticket *ticket)
{
    struct record *record;
    TAILQ_FOREACH (record, &history->records, link)
        if (record->serial == ticket->serial)
            return record;
    record = memory_zeroed(1, sizeof *record);
    record->serial = ticket->serial;
    record->owner = ticket->submission.owner;
    record->time = time(NULL);
    memcpy(record->origin, ticket->origin, sizeof record->origin);
    memcpy(record->watch, ticket->submission.watch, sizeof record->watch);
    const char *attachments = ticket->submission.attachments;
    struct bytes text = skip_byte_order_mark(ticket->submission.text);
    size_t bytes = text.size + text_bytes(attachments).size;
    if (ticket->is_json && bytes <= LARGEST_LISTED_JOB) {
        record->job = strndup((const char *)text.data, text.size);
        record->attachments = attachments ? strdup(attachments) : NULL;
        record->bytes = bytes;
    }
    TAILQ_INSERT_HEAD(&history->records, record, link);
    return record;
}

void history_note_start(struct history *history, const struct ticket *ticket)
{
    if (ticket->submission.unlisted)
        return;
    record_of(history, ticket)->running = true;
    forget_excess(history, ticket->submission.owner);
}

static void observe(struct latency_histogram *histogram, double seconds)
{
    for (int i = 0; i < LATENCY_BUCKETS; i++)
        histogram->at_most[i] += seconds <= latency_bounds_s[i];
    histogram->count++;
    histogram->sum_s += seconds;
}

static void log_job(const struct ticket *ticket, double milliseconds, const struct error *err)
{
    char cause[sizeof *err + 8] = "";
    if (err)
        snprintf(cause, sizeof cause, ": %s%s%s", err->path, err->path[0] ? ": " : "",
                 err->message);
    const char *id = ticket->submission.id;
    log_event("job %" PRIu64 " from %s id=%.64s frames=%" PRIu64 " ms=%.1f %s%s", ticket->serial,
              ticket->origin, id ? id : "null", ticket_frames_rendered(ticket), milliseconds,
              err ? error_code_name(err->code) : "done", cause);
}

void history_note_end(struct history *history, const struct ticket *ticket, const struct error *err)
{
    double seconds = (double)(uv_hrtime() - ticket->submitted_ns) / 1e9;
    log_job(ticket, seconds * 1000, err);

    struct job_totals *totals = &history->totals;
    ++*(err ? &totals->failed[err->code] : &totals->done);
    totals->frames += ticket_frames_rendered(ticket);
    if (!err)
        observe(&totals->whole, seconds);
    if (ticket->waited_until_ns)
        observe(&totals->waiting, (double)(ticket->waited_until_ns - ticket->submitted_ns) / 1e9);

    if (ticket->submission.unlisted)
        return;
    struct record *record = record_of(history, ticket);
    record->running = false;
    record->frames = ticket_frames_rendered(ticket);
    record->milliseconds = round(seconds * 1e4) / 10;
    record->failed = err;
    if (err)
        record->error = *err;
    forget_excess(history, ticket->submission.owner);
}

const struct job_totals *history_totals(const struct history *history)
{
    return &history->totals;
}

static cJSON *describe(const struct record *record)
{
    char time_text[32];
    strftime(time_text, sizeof time_text, "%FT%TZ", gmtime_r(&record->time, &(struct tm){0}));
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "number", (double)record->serial);
    cJSON_AddStringToObject(json, "time", time_text);
    cJSON_AddStringToObject(json, "client", record->origin);
    if (record->watch[0])
        cJSON_AddStringToObject(json, "watch", record->watch);
    cJSON_AddStringToObject(json, "state",
                            record->running  ? "running"
                            : record->failed ? "error"
                                             : "done");
    if (!record->running) {
        cJSON_AddNumberToObject(json, "frames", (double)record->frames);
        cJSON_AddNumberToObject(json, "ms", record->milliseconds);
    }
    if (record->failed)
        cJSON_AddItemToObject(json, "error", reply_create_error(NULL, &record->error));
    cJSON_AddRawToObject(json, "job", record->job ? record->job : "null");
    if (record->attachments)
        cJSON_AddRawToObject(json, "files", record->attachments);
    return json;
}

cJSON *history_describe_recent(const struct history *history, uint64_t owner)
{
    cJSON *list = cJSON_CreateArray();
    const struct record *record;
    TAILQ_FOREACH (record, &history->records, link)
        if (record->owner == owner)
            cJSON_AddItemToArray(list, describe(record));
    return list;
}
