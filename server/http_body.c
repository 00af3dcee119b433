#include "server/http_body.h"

#include "protocol/memory.h"
#include "server/store.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FORM_BUFFER_SIZE = 32768, LONGEST_NAME = 1024, LONGEST_FIELD = 256, MOST_FIELDS = 64 };

struct part {
    char *field, *file_name; /* empty if there is none */
    struct upload *upload;   /* NULL for the job and for a text field */
    struct buffer value;     /* of a text field; it ends in a NUL */
    uint64_t size;
};

struct http_body {
    struct exchange *exchange;
    struct MHD_PostProcessor *form; /* NULL unless a form is being read */
    bool failed;
    struct error error;
    uint64_t started_ms;

    struct buffer job;
    size_t claimed_input;
    bool has_job;

    struct part *parts;
    size_t part_count, part_capacity, field_count;
    size_t settled; /* the parts before this one are in the store */
};

static void on_upload_change(void *exchange)
{
    exchange_wake(exchange);
}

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
    buffer_release(&body->job);
    server_return_input(body->exchange->server, &body->claimed_input);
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

/* Forms */

static bool begin_part(struct http_body *body, const char *field, const char *file_name,
                       struct error *err)
{
    finish_last_upload(body);
    if (strlen(field) > LONGEST_NAME || strlen(file_name) > LONGEST_NAME)
        return FAIL(err, ERROR_LIMIT, "a name in the form is longer than %d bytes", LONGEST_NAME);
    struct part *part = add_part(body, field, file_name);
    bool is_drake = body->exchange->body_kind == BODY_DRAKE_FORM;
    if (is_drake && strcmp(field, "scene") != 0) {
        buffer_append(&part->value, "", 1);
        return ++body->field_count <= MOST_FIELDS ||
               FAIL(err, ERROR_LIMIT, "the form has more than %d fields", MOST_FIELDS);
    }
    if (strcasecmp(field, "job") == 0) {
        bool repeated = body->has_job;
        body->has_job = true;
        return !repeated || FAIL(err, ERROR_BAD_REQUEST, "the form has two fields named \"job\"");
    }
    if (!is_drake && !*file_name && !strchr(field, '.'))
        return FAIL(err, ERROR_BAD_REQUEST,
                    "the form's field \"%.100s\" is neither \"job\" nor a file", field);
    part->upload = upload_create(body->exchange->server, NULL, on_upload_change, body->exchange);
    return true;
}

static bool add_to_part(struct http_body *body, struct part *part, struct bytes data,
                        struct error *err)
{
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

static enum MHD_Result on_form_data(void *context, enum MHD_ValueKind kind, const char *field,
                                    const char *file_name, const char *content_type,
                                    const char *encoding, const char *data, uint64_t offset,
                                    size_t size)
{
    (void)kind, (void)content_type, (void)encoding;
    struct http_body *body = context;
    if (body->failed)
        return MHD_NO;
    field = field ? field : "";
    file_name = file_name ? file_name : "";
    /* A part's first call may bring no bytes, and then its second has the offset 0 too. */
    const struct part *last = last_part(body);
    bool is_new = !last || (offset == 0 && (last->size || strcmp(last->field, field) != 0 ||
                                            strcmp(last->file_name, file_name) != 0));
    body->failed = (is_new && !begin_part(body, field, file_name, &body->error)) ||
                   !add_to_part(body, last_part(body), (struct bytes){(const uint8_t *)data, size},
                                &body->error);
    return body->failed ? MHD_NO : MHD_YES;
}

static void note_broken_form(struct http_body *body)
{
    if (!body->failed)
        error_set(&body->error, ERROR_BAD_REQUEST, "the multipart form is malformed or cut short");
    body->failed = true;
}

/* Any body */

static bool prepare(struct http_body *body, const char *sha256, struct error *err)
{
    struct exchange *exchange = body->exchange;
    struct server *server = exchange->server;
    const char *type = exchange_header(exchange, "Content-Type");
    const char *encoding = exchange_header(exchange, "Content-Encoding");
    const char *length = exchange_header(exchange, "Content-Length");
    uint64_t size = length ? strtoull(length, NULL, 10) : 0;
    const struct limits *limits = &server->options.limits;
    if (encoding && strcasecmp(encoding, "identity") != 0)
        return FAIL(err, ERROR_BAD_REQUEST, "send the body without a Content-Encoding");
    if (exchange->body_kind == BODY_FILE) {
        if (!store_check_size(server->store, size, err))
            return false;
        add_part(body, "", "")->upload = upload_create(server, sha256, on_upload_change, exchange);
        return true;
    }
    if (type && strncasecmp(type, "multipart/form-data", strlen("multipart/form-data")) == 0) {
        if (size > limits->store_bytes + limits->job_bytes)
            return FAIL(err, ERROR_LIMIT,
                        "the form's files are larger than %" PRIu64
                        " bytes (the limit store_bytes)",
                        limits->store_bytes);
        body->form =
            MHD_create_post_processor(exchange->connection, FORM_BUFFER_SIZE, on_form_data, body);
        return body->form || FAIL(err, ERROR_BAD_REQUEST, "the multipart form has no boundary");
    }
    if (exchange->body_kind == BODY_DRAKE_FORM)
        return FAIL(err, ERROR_BAD_REQUEST,
                    "/render takes Drake's multipart form; jobs go to /v1/render");
    return size <= limits->job_bytes || server_refuse_job_size(server, err);
}

struct http_body *http_body_create(struct exchange *exchange, const char *sha256, struct error *err)
{
    struct http_body *body = memory_zeroed(1, sizeof *body);
    body->exchange = exchange;
    if (prepare(body, sha256, err))
        return body;
    http_body_destroy(body);
    return NULL;
}

void http_body_destroy(struct http_body *body)
{
    if (!body)
        return;
    body->failed = true; /* destroying the form may call back */
    if (body->form)
        MHD_destroy_post_processor(body->form);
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
    else if (MHD_post_process(body->form, (const char *)data.data, data.size) != MHD_YES)
        note_broken_form(body);
    return settle(body) != UPLOAD_BUSY;
}

enum upload_state http_body_finish(struct http_body *body, struct error *err)
{
    if (body->form && MHD_destroy_post_processor(body->form) != MHD_YES)
        note_broken_form(body);
    body->form = NULL;
    if (!body->failed)
        finish_last_upload(body);
    enum upload_state state = settle(body);
    *err = body->error;
    return state;
}

/* Adds each file under its field's name or its own, unless the name is taken or ambiguous. */
static void name_files(const struct http_body *body, bool by_field, struct string_set *names,
                       const char **hashes)
{
    size_t taken = names->count;
    for (size_t i = 0; i < body->part_count; i++) {
        char *name = by_field ? body->parts[i].field : body->parts[i].file_name;
        if (!body->parts[i].upload || !*name)
            continue;
        text_make_valid(name);
        const char *hash = upload_sha256(body->parts[i].upload);
        size_t count = names->count, place = string_set_add(names, name);
        if (place == count)
            hashes[place] = hash;
        else if (place >= taken && hashes[place] && strcmp(hashes[place], hash) != 0)
            hashes[place] = NULL;
    }
}

static char *print_attachments(const struct http_body *body)
{
    struct string_set names = {0};
    const char **hashes = memory_zeroed(2 * body->part_count, sizeof *hashes);
    name_files(body, true, &names, hashes);
    name_files(body, false, &names, hashes);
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
