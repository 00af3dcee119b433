#include "server/http/http_job.h"

#include "base/memory.h"
#include "protocol/formats.h"
#include "server/front/scheduler_clients.h"
#include "server/http/http_head.h"
#include "server/http/http_respond.h"
#include "server/http/tar.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_RESULT_HEADER = 4000, TAR_BLOCK_SIZE = 65536 };

static const char tar_type[] = "application/x-tar";

struct http_job {
    struct client client;
    struct exchange *exchange;
    bool ended, failed;
    struct tar_stream *tar; /* from the first output on, unless that is the `image` */
    struct packet *image;
    cJSON *last_reply; /* unless the tar has it */
    struct error error;
};

static const char *image_type(const struct packet *image)
{
    struct bytes part = packet_part(image, OUTPUT_FILE_NAME);
    char *name = memory_printf("%.*s", (int)part.size, (const char *)part.data);
    const char *suffix = strrchr(name, '.');
    enum format format;
    bool is_listed = suffix && format_of_suffix(suffix, &format);
    free(name);
    /* Only Drake's float depth has a format that a job cannot ask for. */
    return is_listed ? format_rows[format].media_type : "image/tiff";
}

static bool wants_tar(const struct exchange *exchange, const struct packet *image)
{
    return exchange->body_kind == BODY_JOB &&
           exchange_prefers(exchange, tar_type, image_type(image));
}

/* What the scheduler says */

static void on_output(struct client *client, const char *id, struct packet *packet)
{
    (void)id;
    struct http_job *job = (struct http_job *)client;
    if (packet->header.only_output && !job->image && !wants_tar(job->exchange, packet)) {
        job->image = packet;
        client_backlog_add(client, packet_body_size(&packet->header));
        return;
    }
    if (!job->tar)
        job->tar = tar_create(job->exchange->server->store);
    size_t before = tar_backlog(job->tar);
    tar_add_output(job->tar, packet);
    client_backlog_add(client, tar_backlog(job->tar) - before);
    exchange_wake(job->exchange);
}

static void on_end(struct client *client, cJSON *reply, const struct error *err)
{
    struct http_job *job = (struct http_job *)client;
    job->ended = true;
    job->failed = err;
    if (err)
        job->error = *err;
    if (job->tar)
        tar_finish(job->tar, reply);
    else
        job->last_reply = reply;
    exchange_wake(job->exchange);
}

static void on_drop(struct client *client)
{
    exchange_abort(((struct http_job *)client)->exchange);
}

/* One image */

/* JSON with every character beyond printable ASCII as an escape. Free the result. */
static char *print_ascii(const cJSON *json)
{
    char *text = cJSON_PrintUnformatted(json);
    text_make_valid(text);
    struct buffer ascii = {0};
    for (const uint8_t *next = (uint8_t *)text; *next;) {
        int length = *next < 0x80 ? 1 : *next < 0xe0 ? 2 : *next < 0xf0 ? 3 : 4;
        unsigned code = length == 1 ? *next : *next & (0x7fU >> length);
        for (next++; --length; next++)
            code = code << 6 | (*next & 0x3f);
        char spelling[32] = {(char)code};
        if (code > 0xffff)
            sprintf(spelling, "\\u%04x\\u%04x", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff));
        else if (code < ' ' || code > '~')
            sprintf(spelling, "\\u%04x", code);
        buffer_append(&ascii, spelling, strlen(spelling));
    }
    buffer_append(&ascii, "", 1);
    free(text);
    return (char *)ascii.data;
}

/* Takes over `item`, and keeps it in `parent`, a part of `result`, only if the result still fits.
 */
static bool add_if_it_fits(const cJSON *result, cJSON *parent, cJSON *item)
{
    if (!item)
        return false;
    cJSON_AddItemToArray(parent, item);
    char *text = print_ascii(result);
    bool fits = strlen(text) <= LONGEST_RESULT_HEADER;
    free(text);
    if (!fits)
        cJSON_Delete(cJSON_DetachItemViaPointer(parent, item));
    return fits;
}

/* The frame's header, and as much of `done` as fits. */
static char *print_result_header(const struct packet *image, cJSON *done)
{
    struct bytes header = packet_part(image, OUTPUT_HEADER);
    cJSON *result = cJSON_ParseWithLength((const char *)header.data, header.size);
    cJSON *cameras = cJSON_DetachItemFromObject(result, "cameras");
    cJSON *warnings = cJSON_AddArrayToObject(result, "warnings");
    cJSON *given = cJSON_GetObjectItem(done, "warnings");
    int omitted = cJSON_GetArraySize(given);
    while (add_if_it_fits(result, warnings, cJSON_DetachItemFromArray(given, 0)))
        omitted--;
    add_if_it_fits(result, result, cJSON_DetachItemFromObject(done, "stats"));
    if (strlen(cJSON_GetObjectItem(done, "objects")->valuestring) < LONGEST_RESULT_HEADER)
        add_if_it_fits(result, result, cJSON_DetachItemFromObject(done, "objects"));
    if (cameras && !add_if_it_fits(result, result, cameras))
        cJSON_AddTrueToObject(result, "cameras_omitted");
    if (omitted)
        cJSON_AddNumberToObject(result, "warnings_omitted", omitted);
    char *text = print_ascii(result);
    cJSON_Delete(result);
    return text;
}

static void respond_with_image(struct http_job *job)
{
    struct bytes file = packet_part(job->image, OUTPUT_FILE);
    struct MHD_Response *response =
        MHD_create_response_from_buffer(file.size, (void *)file.data, MHD_RESPMEM_PERSISTENT);
    char *result = print_result_header(job->image, job->last_reply);
    MHD_add_response_header(response, "Deferd-Result", result);
    free(result);
    exchange_respond(job->exchange, MHD_HTTP_OK, image_type(job->image), response);
}

/* A tar */

static void set_timeout(const struct exchange *exchange, unsigned seconds)
{
    MHD_set_connection_option(exchange->connection, MHD_CONNECTION_OPTION_TIMEOUT, seconds);
}

static ssize_t read_tar(void *context, uint64_t position, char *buffer, size_t size)
{
    (void)position;
    struct http_job *job = context;
    struct exchange *exchange = job->exchange;
    size_t before = tar_backlog(job->tar);
    ssize_t count = tar_read(job->tar, buffer, size);
    if (count < 0 || exchange->aborted)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (count) {
        client_backlog_remove(&job->client, before - tar_backlog(job->tar));
    } else if (job->ended) {
        set_timeout(exchange, (unsigned)exchange->server->options.limits.request_seconds);
        return MHD_CONTENT_READER_END_OF_STREAM;
    } else {
        exchange_sleep(exchange);
    }
    return count;
}

static void respond_with_tar(struct http_job *job)
{
    set_timeout(job->exchange, 0); /* a reader may pause its job for as long as it likes */
    exchange_respond(
        job->exchange, MHD_HTTP_OK, tar_type,
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, TAR_BLOCK_SIZE, read_tar, job, NULL));
}

static void answer(struct exchange *exchange)
{
    struct http_job *job = exchange->job;
    if (job->tar) {
        respond_with_tar(job);
    } else if (job->failed) {
        exchange_respond_error(exchange, job->last_reply, &job->error);
        job->last_reply = NULL;
    } else if (job->ended && job->image) {
        respond_with_image(job);
    } else if (job->ended) { /* the answer to a question */
        exchange_respond_json(exchange, MHD_HTTP_OK, job->last_reply);
        job->last_reply = NULL;
    }
}

void http_job_submit(struct exchange *exchange, struct submission *submission)
{
    static const struct client_calls calls = {on_output, on_end, on_drop};
    struct http_job *job = exchange->job = memory_zeroed(1, sizeof *job);
    job->exchange = exchange;
    submission->unlisted =
        submission->question.kind != QUESTION_NONE || exchange_has_flag(exchange, "unlisted");
    exchange->answer = answer;
    client_join(&job->client, exchange->server->scheduler, &calls,
                exchange->body_kind == BODY_JOB ? "http" : "drake", exchange->socket);
    struct error err;
    if (!exchange_read_number(exchange, "first_frame", &submission->first_frame, &err)) {
        submission_release(exchange->server, submission);
        exchange_fail(exchange, &err);
    } else if (!client_submit(&job->client, submission, &err)) {
        exchange_fail(exchange, &err);
    }
}

void http_job_destroy(struct http_job *job)
{
    if (!job)
        return;
    client_leave(&job->client);
    tar_destroy(job->tar);
    cJSON_Delete(job->last_reply);
    free(job->image);
    free(job);
}
