#include "server/http/http_body.h"

#include "base/memory.h"
#include "server/front/store.h"
#include "server/http/http_fields.h"
#include "server/http/http_head.h"
#include "server/http/multipart.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <uniconv.h>
#include <unistr.h>

enum { LONGEST_NAME = 1024, LONGEST_FIELD = 256, MOST_FIELDS = 64 };

/* What Java and .NET may write a string in. */
static const char *const other_charsets[] = {"ISO-8859-1", "windows-1252", "UTF-16", "UTF-16LE",
                                             "UTF-16BE"};

struct part {
    char *field, *file_name; /* empty if there is none */
    struct upload *upload;   /* NULL for the job and for a text field */
    struct buffer value;     /* of a text field; it ends in a NUL */
    uint64_t size;
};

struct http_body {
    struct exchange *exchange;
    struct arrival arrival;
    struct multipart *form; /* NULL unless it is one */
    bool failed;
    struct error error;
    uint64_t started_ms;

    struct buffer job;
    const char *job_charset; /* if its Content-Type names one of `other_charsets` */
    size_t claimed_input;
    bool has_job;

    struct part *parts;
    size_t part_count, part_capacity, field_count;
    size_t settled; /* the parts before this one are in the store */
};

static struct part *add_part(struct http_body *body, const char *field, const char *file_name)
{
    body->parts = memory_reserve(body->parts, &body->part_capacity, body->part_count + 1,
                                 sizeof *body->parts);
    struct part *part = &body->parts[body->part_count++];
    *part = (struct part){.field = memory_printf("%s", field),
                          .file_name = memory_printf("%s", file_name)};
    return part;
}

static struct part *last_part(const struct http_body *body)
{
    return body->part_count ? &body->parts[body->part_count - 1] : NULL;
}

static void finish_last_upload(struct http_body *body)
{
    struct part *part = last_part(body);
    if (part && part->upload)
        upload_finish(part->upload);
}

static void release_content(struct http_body *body)
{
    for (size_t i = 0; i < body->part_count; i++) {
        free(body->parts[i].field);
        free(body->parts[i].file_name);
        upload_destroy(body->parts[i].upload);
        buffer_release(&body->parts[i].value);
    }
    body->part_count = body->settled = 0;
    arrival_end(&body->arrival);
    buffer_release(&body->job);
    server_return_input(body->exchange->server, &body->claimed_input);
}

static void on_upload_change(struct arrival *arrival)
{
    exchange_wake(CONTAINER_OF(arrival, struct http_body, arrival)->exchange);
}

static void on_ousted(struct arrival *arrival, const struct error *err)
{
    struct http_body *body = CONTAINER_OF(arrival, struct http_body, arrival);
    body->failed = true;
    body->error = *err;
    release_content(body);
    exchange_wake(body->exchange);
}

static bool add_to_job(struct http_body *body, struct bytes data, struct error *err)
{
    struct server *server = body->exchange->server;
    const struct limits *limits = &server->options.limits;
    size_t size = body->job.size + data.size;
    if (size > limits->job_bytes)
        return server_refuse_job_size(server, err);
    if (!body->claimed_input)
        body->started_ms = uv_now(server->loop);
    else if (uv_now(server->loop) - body->started_ms > limits->request_seconds * 1000)
        return FAIL(err, ERROR_TIMEOUT,
                    "the job did not arrive in %" PRIu64 " s (the limit request_seconds)",
                    limits->request_seconds);
    if (!server_claim_input(server, &body->claimed_input, size, err))
        return false;
    buffer_append(&body->job, data.data, data.size);
    return true;
}

static void note_charset(struct http_body *body, const char *content_type)
{
    char *charset = http_field_parameter(content_type, "charset");
    for (size_t i = 0; i < COUNT_OF(other_charsets); i++)
        if (http_field_is(charset, other_charsets[i]))
            body->job_charset = other_charsets[i];
    free(charset);
}

/* Text that is UTF-8 already stays, since libraries label any bytes with their default charset. */
static bool convert_job(struct http_body *body, struct error *err)
{
    struct bytes text = buffer_view(&body->job);
    if (!body->job_charset || !(u8_check(text.data, text.size) || memchr(text.data, 0, text.size)))
        return true;
    /* .NET's UTF-16 has no byte-order mark, but JSON starts with an ASCII character. */
    const char *charset = body->job_charset;
    if (strcmp(charset, "UTF-16") == 0 && text.size > 1 && !(text.data[0] && text.data[1]))
        charset = text.data[0] ? "UTF-16LE" : "UTF-16BE";
    size_t size = 0;
    uint8_t *converted = u8_conv_from_encoding(charset, iconveh_error, (const char *)text.data,
                                               text.size, NULL, NULL, &size);
    if (!converted)
        return FAIL(err, ERROR_BAD_REQUEST, "the job is not %s, as its Content-Type says",
                    body->job_charset);
    buffer_release(&body->job);
    body->job = (struct buffer){converted, size, size};
    return server_claim_input(body->exchange->server, &body->claimed_input, size, err);
}

/* Forms */

static bool begin_part(void *context, const struct multipart_part *heading, struct error *err)
{
    struct http_body *body = context;
    const char *field = heading->field, *file_name = heading->file_name ? heading->file_name : "";
    finish_last_upload(body);
    if (strlen(field) > LONGEST_NAME || strlen(file_name) > LONGEST_NAME)
        return FAIL(err, ERROR_LIMIT, "a name in the form is longer than %d bytes", LONGEST_NAME);
    struct part *part = add_part(body, field, file_name);
    bool is_drake = body->exchange->body_kind == BODY_DRAKE_FORM;
    if (is_drake ? strcmp(field, "scene") != 0 : strcmp(field, "_charset_") == 0) {
        buffer_append(&part->value, "", 1);
        return ++body->field_count <= MOST_FIELDS ||
               FAIL(err, ERROR_LIMIT, "the form has more than %d fields", MOST_FIELDS);
    }
    if (strcasecmp(field, "job") == 0) {
        bool repeated = body->has_job;
        body->has_job = true;
        note_charset(body, heading->type);
        return !repeated || FAIL(err, ERROR_BAD_REQUEST, "the form has two fields named \"job\"");
    }
    if (!is_drake && !*file_name && !strchr(field, '.'))
        return FAIL(err, ERROR_BAD_REQUEST,
                    "the form's field \"%.100s\" is neither \"job\" nor a file", field);
    part->upload = upload_create(&body->arrival, NULL);
    return true;
}

static bool add_to_part(void *context, struct bytes data, struct error *err)
{
    struct http_body *body = context;
    struct part *part = last_part(body);
    part->size += data.size;
    if (part->upload) {
        upload_write(part->upload, data);
        return true;
    }
    if (!part->value.size)
        return add_to_job(body, data, err);
    if (part->size > LONGEST_FIELD)
        return FAIL(err, ERROR_LIMIT, "%s: longer than %d bytes", part->field, LONGEST_FIELD);
    part->value.size--;
    buffer_append(&part->value, data.data, data.size);
    buffer_append(&part->value, "", 1);
    return true;
}

/* Any body */

static bool prepare(struct http_body *body, const char *sha256, struct error *err)
{
    struct exchange *exchange = body->exchange;
    struct server *server = exchange->server;
    const char *type = exchange_header(exchange, "Content-Type");
    const char *length = exchange_header(exchange, "Content-Length");
    uint64_t size = length ? strtoull(length, NULL, 10) : 0;
    const struct limits *limits = &server->options.limits;
    if (exchange->body_kind == BODY_FILE) {
        if (!store_check_size(server->store, size, err))
            return false;
        add_part(body, "", "")->upload = upload_create(&body->arrival, sha256);
        return true;
    }
    if (http_field_is(type, "multipart/form-data")) {
        if (size > limits->store_bytes + limits->job_bytes)
            return FAIL(err, ERROR_LIMIT,
                        "the form's files are larger than %" PRIu64
                        " bytes (the limit store_bytes)",
                        limits->store_bytes);
        static const struct multipart_calls calls = {begin_part, add_to_part};
        body->form = multipart_create(type, &calls, body, err);
        return body->form;
    }
    if (exchange->body_kind == BODY_DRAKE_FORM)
        return FAIL(err, ERROR_BAD_REQUEST,
                    "/render takes Drake's multipart form; jobs go to /v1/render");
    note_charset(body, type);
    return size <= limits->job_bytes || server_refuse_job_size(server, err);
}

struct http_body *http_body_create(struct exchange *exchange, const char *sha256, struct error *err)
{
    struct http_body *body = memory_zeroed(1, sizeof *body);
    body->exchange = exchange;
    body->arrival = (struct arrival){.server = exchange->server,
                                     .owner = exchange->owner,
                                     .changed = on_upload_change,
                                     .ousted = on_ousted};
    if (prepare(body, sha256, err))
        return body;
    http_body_destroy(body);
    return NULL;
}

void http_body_destroy(struct http_body *body)
{
    if (!body)
        return;
    multipart_destroy(body->form);
    release_content(body);
    free(body->parts);
    free(body);
}

/* The state of the first upload that is not stored yet. */
static enum upload_state settle(struct http_body *body)
{
    for (; !body->failed && body->settled < body->part_count; body->settled++) {
        const struct part *part = &body->parts[body->settled];
        enum upload_state state =
            part->upload ? upload_state(part->upload, &body->error) : UPLOAD_STORED;
        if (state == UPLOAD_READY || state == UPLOAD_BUSY)
            return state;
        body->failed = state == UPLOAD_FAILED;
        if (body->failed && (*part->file_name || *part->field))
            error_prefix(&body->error, "%s", *part->file_name ? part->file_name : part->field);
    }
    if (body->failed)
        release_content(body);
    return body->failed ? UPLOAD_FAILED : UPLOAD_STORED;
}

bool http_body_add(struct http_body *body, struct bytes data)
{
    if (body->failed)
        return true;
    if (body->exchange->body_kind == BODY_FILE)
        upload_write(body->parts[0].upload, data);
    else if (!body->form)
        body->failed = !add_to_job(body, data, &body->error);
    else
        body->failed = !multipart_read(body->form, data, &body->error);
    return settle(body) != UPLOAD_BUSY;
}

enum upload_state http_body_finish(struct http_body *body, struct error *err)
{
    arrival_end(&body->arrival);
    if (body->form && !body->failed)
        body->failed = !multipart_finish(body->form, &body->error);
    if (!body->failed)
        finish_last_upload(body);
    enum upload_state state = settle(body);
    *err = body->error;
    return state;
}

/* In order of precedence. RFC 7578 lets a client percent-encode a name, and gives no sign of it. */
enum naming { BY_FIELD, BY_FILE_NAME, BY_DECODED_FIELD, BY_DECODED_FILE_NAME, NAMING_COUNT };

/* Adds each file under one of its names, unless that is taken or ambiguous. */
static void name_files(const struct http_body *body, enum naming naming, struct string_set *names,
                       const char **hashes)
{
    size_t taken = names->count;
    for (size_t i = 0; i < body->part_count; i++) {
        const struct part *part = &body->parts[i];
        bool by_field = naming == BY_FIELD || naming == BY_DECODED_FIELD;
        const char *given = by_field ? part->field : part->file_name;
        if (!part->upload || !*given)
            continue;
        char *name = memory_printf("%s", given);
        if (naming >= BY_DECODED_FIELD)
            percent_decode(name);
        text_make_valid(name);
        const char *hash = upload_sha256(part->upload);
        size_t count = names->count, place = string_set_add(names, name);
        if (place == count)
            hashes[place] = hash;
        else if (place >= taken && hashes[place] && strcmp(hashes[place], hash) != 0)
            hashes[place] = NULL;
        free(name);
    }
}

static char *print_attachments(const struct http_body *body)
{
    struct string_set names = {0};
    const char **hashes = memory_zeroed(NAMING_COUNT * body->part_count, sizeof *hashes);
    for (enum naming naming = 0; naming < NAMING_COUNT; naming++)
        name_files(body, naming, &names, hashes);
    cJSON *files = cJSON_CreateObject();
    for (size_t i = 0; i < names.count; i++)
        if (hashes[i])
            cJSON_AddStringToObject(files, names.items[i], hashes[i]);
    char *text = files->child ? cJSON_PrintUnformatted(files) : NULL;
    cJSON_Delete(files);
    string_set_release(&names);
    free(hashes);
    return text;
}

bool http_body_take_job(struct http_body *body, struct submission *submission, struct error *err)
{
    if (!body->job.size)
        return FAIL(err, ERROR_BAD_REQUEST,
                    "there is no job: send it as the body, or as the form's field \"job\"");
    if (!convert_job(body, err))
        return false;
    *submission = (struct submission){
        .kind = JOB_DOCUMENT,
        .storage = body->job,
        .text = buffer_view(&body->job),
        .claimed_input = body->claimed_input,
        .attachments = print_attachments(body),
    };
    body->job = (struct buffer){0};
    body->claimed_input = 0;
    return true;
}

static const struct part *find_part(const struct http_body *body, const char *name)
{
    for (size_t i = 0; i < body->part_count; i++)
        if (strcmp(body->parts[i].field, name) == 0)
            return &body->parts[i];
    return NULL;
}

const char *http_body_field(const struct http_body *body, const char *name)
{
    const struct part *part = find_part(body, name);
    return part ? (const char *)part->value.data : NULL;
}

const char *http_body_file(const struct http_body *body, const char *name)
{
    const struct part *part = find_part(body, name);
    return part && part->upload ? upload_sha256(part->upload) : NULL;
}
