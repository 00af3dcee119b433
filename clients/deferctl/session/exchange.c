#include "clients/deferctl/session/exchange.h"

#include "clients/deferctl/session/terminal.h"
#include "protocol/job_only_frame.h"
#include "protocol/job_stacks.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_ROUNDS = 32,    /* of missing_files; a model's material's texture takes six */
    MOST_BUSY = 20,      /* retries, which add up to about 25 s */
    MOST_LOST = 6,       /* about 2 s, for a proxy to notice a dead replica */
    FIRST_PAUSE_MS = 50, /* doubled for each retry */
    LONGEST_PAUSE_MS = 2000,
};

static bool send_job(const struct exchange *exchange, struct local_job *local,
                     struct connection *server, struct error *err)
{
    if (local->files.names.count)
        member_set(local->json, "files", job_files_map(&local->files));
    cJSON *request = exchange->question ? cJSON_Duplicate(exchange->question, true)
                                        : request_create("render", 0);
    size_t first_frame = exchange->skipped / job_image_count(&local->job);
    if (first_frame)
        cJSON_AddNumberToObject(request, "first_frame", (double)first_frame);
    if (exchange->watch)
        cJSON_AddStringToObject(request, "watch", exchange->watch);
    cJSON_AddItemReferenceToObject(request, "job", local->json);
    return connection_send(server, request, err);
}

/* 0 where the models decide. */
static size_t known_frame_count(const struct job *job)
{
    return job_given_frame_count(job, job->frames.count);
}

/* Moves past the stacked outputs, which come only with the last frame. */
static void skip_stacks(struct exchange *exchange, const struct job *job, size_t frame_count)
{
    while (job->outputs[exchange->received % job->output_count].stack &&
           exchange->received / job_image_count(job) + 1 < frame_count)
        exchange->received++;
}

static void append_copies(cJSON *list, const cJSON *items)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, items)
        cJSON_AddItemToArray(list, cJSON_Duplicate(item, true));
}

static bool accept_image(struct exchange *exchange, const struct job *job, struct error *err)
{
    const cJSON *header = exchange->last.header;
    double frames = member_number(header, "frames");
    exchange->frame_count = frames >= 1 && frames <= UINT32_MAX ? (size_t)frames : 0;
    skip_stacks(exchange, job,
                known_frame_count(job) ? known_frame_count(job) : exchange->frame_count);
    struct image_reply image = {
        .frame = exchange->received / job_image_count(job),
        .view = exchange->received % job_image_count(job) / job->output_count,
        .output = exchange->received % job->output_count,
        .header = header,
        .file = buffer_view(&exchange->last.payload),
    };
    const char *name = member_text(header, "name");
    const char *view = job_view(job, image.view).name;
    if (member_number(header, "frame") != (double)image.frame ||
        strcmp(member_text(header, "view"), view ? view : "") != 0 ||
        strcmp(name, job->outputs[image.output].name) != 0 ||
        (known_frame_count(job) && image.frame >= known_frame_count(job)))
        return FAIL(err, ERROR_LOCAL, "the server sent an image that was not asked for: \"%s\"",
                    name);
    if (++exchange->received <= exchange->delivered)
        return true;
    exchange->delivered = exchange->received;
    append_copies(exchange->early_warnings, cJSON_GetObjectItem(header, "warnings"));
    if (job_numbers_frames(job))
        progress_show("frames", exchange->delivered / job_image_count(job), known_frame_count(job));
    return exchange->on_image(exchange->context, &image, err);
}

static bool receive_images(struct exchange *exchange, const struct job *job,
                           struct connection *server, struct error *err)
{
    struct reply *reply = &exchange->last;
    exchange->received = exchange->skipped;
    do {
        if (!connection_receive(server, reply, err) || !reply_check(reply, err) ||
            (strcmp(reply->type, "frame") == 0 && !accept_image(exchange, job, err)))
            return false;
    } while (strcmp(reply->type, "done") != 0);
    size_t images = exchange->received;
    return (images && images == exchange->delivered && images % job_image_count(job) == 0 &&
            images >= known_frame_count(job) * job_image_count(job)) ||
           FAIL(err, ERROR_LOCAL, "the server finished without sending every image");
}

/* A stack needs every frame. If only `done` is missing, the last frame is drawn again for it. */
static size_t frame_to_resume_at(const struct exchange *exchange, const struct job *job)
{
    size_t count = known_frame_count(job) ? known_frame_count(job) : exchange->frame_count;
    size_t whole = exchange->delivered / job_image_count(job);
    return !count || job_stack_bytes(job, 1) ? 0 : whole < count ? whole : count - 1;
}

static bool attempt(struct exchange *exchange, struct local_job *local, struct connection *server,
                    struct error *err)
{
    exchange->skipped = frame_to_resume_at(exchange, &local->job) * job_image_count(&local->job);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (!connection_open(server, err) || !job_files_upload(&local->files, server, err) ||
            !send_job(exchange, local, server, err))
            return false;
        if (exchange->question ? connection_expect(server, "done", &exchange->last, err)
                               : receive_images(exchange, &local->job, server, err))
            return true;
        const cJSON *missing = cJSON_GetObjectItem(exchange->last.header, "files");
        if (err->code != ERROR_MISSING_FILES || exchange->received > exchange->skipped ||
            !job_files_answer(&local->files, missing, server, err))
            return false;
    }
    return FAIL(err, ERROR_MISSING_FILES, "the server still asks for files after %d rounds",
                MOST_ROUNDS);
}

/* A part taken from the clock's last digits keeps clients that were refused together from coming
 * back together. */
static void pause_before_retry(int retries)
{
    unsigned ms = FIRST_PAUSE_MS << retries;
    ms = ms < LONGEST_PAUSE_MS ? ms : LONGEST_PAUSE_MS;
    usleep(ms * 500 + (uint64_t)(clock_seconds() * 1e9) % (ms * 500ULL));
}

static void say_where_it_stopped(const struct exchange *exchange, const struct job *job,
                                 struct error *err)
{
    size_t frame = exchange->delivered / job_image_count(job);
    size_t count = known_frame_count(job) ? known_frame_count(job) : exchange->frame_count;
    if (exchange->question || !job_numbers_frames(job))
        return;
    if (!count)
        error_prefix(err, "stopped at frame %zu", frame);
    else if (frame < count)
        error_prefix(err, "stopped at frame %zu of %zu", frame, count);
    else
        error_prefix(err, "stopped after the last frame");
}

static bool keep_trying(struct exchange *exchange, struct local_job *local,
                        struct connection *server, struct error *err)
{
    size_t delivered = 0;
    int busy = 0, lost = 0; /* failures since the last new image */
    bool was_reached = false;
    while (!attempt(exchange, local, server, err)) {
        if (exchange->delivered > delivered)
            busy = lost = 0;
        delivered = exchange->delivered;
        /* A server that was there may be starting again; one that never was is a wrong address. */
        bool is_gone = server->lost || (server->unreachable && was_reached);
        bool is_busy = !is_gone && err->code == ERROR_BUSY;
        was_reached = true;
        /* Replies may still be on their way; and a proxy can now choose another replica. */
        connection_close(server);
        int *failures = is_busy ? &busy : &lost;
        if (*failures >= (is_busy ? MOST_BUSY : is_gone ? MOST_LOST : 0)) {
            if (is_gone && server->unreachable)
                error_prefix(err, "the connection was lost, and tried %d more times", lost);
            if (is_gone || delivered)
                say_where_it_stopped(exchange, &local->job, err);
            return false;
        }
        job_files_forget_uploads(&local->files);
        pause_before_retry((*failures)++);
    }
    progress_hide();
    return true;
}

static void collect_texts(const cJSON *list, struct string_set *texts)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list)
        if (cJSON_IsString(item))
            string_set_add(texts, item->valuestring);
}

bool exchange_run(struct exchange *exchange, struct local_job *local, struct connection *server,
                  struct error *err)
{
    exchange->early_warnings = cJSON_CreateArray();
    bool ok = keep_trying(exchange, local, server, err);
    if (ok && exchange->skipped) {
        struct string_set warnings = {0};
        append_copies(exchange->early_warnings,
                      cJSON_GetObjectItem(exchange->last.header, "warnings"));
        collect_texts(exchange->early_warnings, &warnings);
        member_set(exchange->last.header, "warnings",
                   warnings.count ? cJSON_CreateStringArray((const char *const *)warnings.items,
                                                            (int)warnings.count)
                                  : cJSON_CreateArray());
        string_set_release(&warnings);
    }
    cJSON_Delete(exchange->early_warnings);
    exchange->early_warnings = NULL;
    return ok;
}

void exchange_collect_warnings(const struct exchange *exchange, struct string_set *warnings)
{
    collect_texts(cJSON_GetObjectItem(exchange->last.header, "warnings"), warnings);
}

void exchange_say_warnings(const struct exchange *exchange)
{
    struct string_set warnings = {0};
    exchange_collect_warnings(exchange, &warnings);
    for (size_t i = 0; i < warnings.count; i++)
        say_warning(warnings.items[i]);
    string_set_release(&warnings);
}
