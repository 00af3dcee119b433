#include "protocol/message.h"

#include "base/json.h"
#include "base/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LARGEST_ENVELOPE = 16384, ENVELOPE_NESTING = 8, LONGEST_ID = 1024 };

static const struct operation {
    const char *name;
    enum request_op op;
    enum question_kind question;
} operations[] = {
    {"render", OP_RENDER, QUESTION_NONE}, {"plan", OP_ASK, QUESTION_PLAN},
    {"info", OP_ASK, QUESTION_INFO},      {"outline", OP_ASK, QUESTION_OUTLINE},
    {"pick", OP_ASK, QUESTION_PICK},      {"mesh", OP_ASK, QUESTION_MESH},
    {"put", OP_PUT, QUESTION_NONE},       {"cancel", OP_CANCEL, QUESTION_NONE},
    {"status", OP_STATUS, QUESTION_NONE}, {"auth", OP_AUTH, QUESTION_NONE},
    {"watch", OP_WATCH, QUESTION_NONE},
};

const char *question_name(enum question_kind kind)
{
    const struct operation *operation = operations;
    while (operation->question != kind)
        operation++;
    return operation->name;
}

bool question_set_view(struct question *question, const char *name, struct error *err)
{
    return snprintf(question->view, sizeof question->view, "%s", name ? name : "") <=
               LONGEST_IMAGE_NAME ||
           FAIL(err, ERROR_BAD_REQUEST, "\"view\" is a camera's name, of at most %d bytes",
                LONGEST_IMAGE_NAME);
}

static struct bytes take(struct bytes *input, size_t size)
{
    struct bytes front = {input->data, size};
    input->data += size;
    input->size -= size;
    return front;
}

struct bytes skip_byte_order_mark(struct bytes text)
{
    if (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0)
        take(&text, 3);
    return text;
}

static void skip_space(struct bytes *text)
{
    while (text->size && isspace(*text->data))
        take(text, 1);
}

static bool is_blank(struct bytes line)
{
    line = skip_byte_order_mark(line);
    skip_space(&line);
    return line.size == 0;
}

enum message_event message_read(struct message_reader *reader, struct bytes *input,
                                struct bytes *piece)
{
    if (reader->payload_left && input->size) {
        *piece =
            take(input, reader->payload_left < input->size ? reader->payload_left : input->size);
        reader->payload_left -= piece->size;
        return MESSAGE_PAYLOAD;
    }
    while (input->size) {
        const uint8_t *newline = memchr(input->data, '\n', input->size);
        struct bytes text = take(input, newline ? (size_t)(newline - input->data) : input->size);
        if (newline)
            take(input, 1);
        if (reader->skipping) {
            reader->skipping = !newline;
            continue;
        }
        struct buffer *line = &reader->line;
        size_t room = reader->longest_line > line->size ? reader->longest_line - line->size : 0;
        buffer_append(line, text.data, text.size < room ? text.size : room);
        if (text.size > room) {
            reader->skipping = !newline;
            return MESSAGE_TOO_LONG;
        }
        if (newline && !is_blank(buffer_view(line)))
            return MESSAGE_LINE;
        if (newline)
            buffer_release(line);
    }
    return MESSAGE_INCOMPLETE;
}

bool message_is_http(struct bytes line)
{
    size_t method = 0;
    while (method < line.size && isupper(line.data[method]))
        method++;
    return method >= 3 && method + 1 < line.size && line.data[method] == ' ' &&
           (line.data[method + 1] == '/' || memmem(line.data, line.size, " HTTP/", 6));
}

bool sha256_from_text(char hex[SHA256_HEX_LENGTH + 1], const char *text)
{
    if (strspn(text, "0123456789abcdefABCDEF") != SHA256_HEX_LENGTH || text[SHA256_HEX_LENGTH])
        return false;
    for (int i = 0; i <= SHA256_HEX_LENGTH; i++)
        hex[i] = (char)tolower(text[i]);
    return true;
}

int sha256_compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* Skimming: finding where values end, without checking or building them. */

static bool skip_mark(struct bytes *text, uint8_t mark)
{
    skip_space(text);
    return text->size && *text->data == mark && take(text, 1).size;
}

/* Takes the text up to the next comma, colon or closing bracket outside strings and brackets. */
static bool skim_value(struct bytes *text, struct bytes *value)
{
    skip_space(text);
    size_t depth = 0;
    bool quoted = false;
    for (size_t i = 0; i < text->size; i++) {
        uint8_t c = text->data[i];
        if (quoted) {
            quoted = c != '"';
            i += c == '\\';
        } else if (c == '"') {
            quoted = true;
        } else if (c == '{' || c == '[') {
            depth++;
        } else if (depth) {
            depth -= c == '}' || c == ']';
        } else if (c == ',' || c == ':' || c == '}' || c == ']') {
            *value = take(text, i);
            return i > 0;
        }
    }
    return false;
}

static bool key_is(struct bytes key, const char *quoted_name)
{
    size_t length = strlen(quoted_name);
    return key.size >= length && strncasecmp((const char *)key.data, quoted_name, length) == 0;
}

struct outline {
    struct bytes id, bytes, job;
};

static struct outline skim_request(struct bytes line)
{
    struct outline outline = {0};
    struct bytes key, value;
    for (uint8_t mark = '{'; skip_mark(&line, mark); mark = ',') {
        if (!skim_value(&line, &key) || !skip_mark(&line, ':') || !skim_value(&line, &value))
            break;
        if (key_is(key, "\"id\""))
            outline.id = value;
        else if (key_is(key, "\"bytes\""))
            outline.bytes = value;
        else if (key_is(key, "\"job\""))
            outline.job = value;
    }
    return outline;
}

static cJSON *parse_small_value(struct bytes text)
{
    struct error ignored;
    return text.size <= LARGEST_ENVELOPE ? json_parse(text, 1, ERROR_BAD_REQUEST, &ignored) : NULL;
}

static bool is_whole(const cJSON *value)
{
    return cJSON_IsNumber(value) && fabs(value->valuedouble) < 0x1p53 &&
           value->valuedouble == floor(value->valuedouble);
}

static bool read_id(struct request *request, struct bytes text)
{
    if (!text.size)
        return true;
    cJSON *id = parse_small_value(text);
    if (is_whole(id))
        request->id = memory_printf("%lld", (long long)id->valuedouble);
    else if (cJSON_IsString(id) && strlen(id->valuestring) <= LONGEST_ID)
        request->id = cJSON_PrintUnformatted(id);
    bool valid = request->id || cJSON_IsNull(id);
    cJSON_Delete(id);
    return valid;
}

static void read_payload_size(struct request *request, struct bytes text)
{
    if (!text.size)
        return;
    cJSON *size = parse_small_value(text);
    request->framing_lost = !is_whole(size) || size->valuedouble < 0;
    if (!request->framing_lost)
        request->payload_bytes = (uint64_t)size->valuedouble;
    cJSON_Delete(size);
}

/* Parses the line with a 0 in place of its job. */
static cJSON *parse_envelope(struct bytes line, struct bytes job, struct error *err)
{
    if (line.size - job.size > LARGEST_ENVELOPE) {
        error_set(err, ERROR_BAD_REQUEST,
                  "the line is not a request: it has over %d bytes outside a complete \"job\"",
                  LARGEST_ENVELOPE);
        return NULL;
    }
    struct buffer text = {0};
    if (job.size) {
        struct bytes before = take(&line, (size_t)(job.data - line.data));
        buffer_append(&text, before.data, before.size);
        buffer_append(&text, "0", 1);
        take(&line, job.size);
    }
    buffer_append(&text, line.data, line.size);
    cJSON *envelope = json_parse(buffer_view(&text), ENVELOPE_NESTING, ERROR_BAD_REQUEST, err);
    buffer_release(&text);
    if (!envelope)
        error_prefix(err, "a request is one line of JSON");
    return envelope;
}

static int find_name(const char *const *names, const char *name)
{
    for (int i = 0; name && names[i]; i++)
        if (strcasecmp(names[i], name) == 0)
            return i;
    return -1;
}

static bool check_field_names(const cJSON *envelope, struct error *err)
{
    static const char *const names[] = {
        "op",    "id",          "job", "sha256", "bytes", "token", "watch",   "frame",
        "fault", "first_frame", "x",   "y",      "view",  "of",    "comment", NULL};
    const cJSON *field;
    cJSON_ArrayForEach (field, envelope) {
        if (find_name(names, field->string) < 0)
            return FAIL(err, ERROR_BAD_REQUEST,
                        "a request has no field \"%.60s\"; a job's fields go inside \"job\"",
                        field->string);
        if (cJSON_GetObjectItem(envelope, field->string) != field)
            return FAIL(err, ERROR_BAD_REQUEST, "\"%s\" is given twice", field->string);
    }
    return true;
}

static const char *text_field(const cJSON *envelope, const char *name)
{
    return cJSON_GetStringValue(cJSON_GetObjectItem(envelope, name));
}

static const struct operation *find_operation(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(operations); i++)
        if (strcasecmp(operations[i].name, name) == 0)
            return &operations[i];
    return NULL;
}

enum question_kind question_named(const char *name)
{
    const struct operation *operation = find_operation(name);
    return operation ? operation->question : QUESTION_NONE;
}

static bool read_watch(struct request *request, const cJSON *envelope, struct error *err)
{
    const char *key = text_field(envelope, "watch"), *fault = text_field(envelope, "fault");
    if ((cJSON_HasObjectItem(envelope, "watch") || request->op == OP_WATCH) &&
        !(key && strlen(key) <= LONGEST_WATCH_KEY))
        return FAIL(err, ERROR_BAD_REQUEST, "\"watch\" must be a string of at most %d bytes",
                    LONGEST_WATCH_KEY);
    if (cJSON_HasObjectItem(envelope, "fault") && !(fault && request->op == OP_WATCH))
        return FAIL(err, ERROR_BAD_REQUEST, "only watch takes \"fault\", which is a string");
    snprintf(request->watch, sizeof request->watch, "%s", key ? key : "");
    request->fault = fault ? memory_printf("%s", fault) : NULL;
    return true;
}

/* A field that only the operation `taker` has. */
static bool read_count(uint64_t *number, const cJSON *envelope, const char *name, bool is_taken,
                       const char *taker, struct error *err)
{
    const cJSON *value = cJSON_GetObjectItem(envelope, name);
    if (!value)
        return true;
    if (!is_taken)
        return FAIL(err, ERROR_BAD_REQUEST, "only %s takes \"%s\"", taker, name);
    if (!is_whole(value) || value->valuedouble < 0)
        return FAIL(err, ERROR_BAD_REQUEST, "\"%s\" must be a whole number, 0 or more", name);
    *number = (uint64_t)value->valuedouble;
    return true;
}

static bool read_pixel(struct question *question, const cJSON *envelope, struct error *err)
{
    bool picks = question->kind == QUESTION_PICK;
    const char *view = text_field(envelope, "view");
    if (picks && !(cJSON_HasObjectItem(envelope, "x") && cJSON_HasObjectItem(envelope, "y")))
        return FAIL(err, ERROR_BAD_REQUEST, "pick needs \"x\" and \"y\"");
    if (cJSON_HasObjectItem(envelope, "view") && !(picks && view))
        return FAIL(err, ERROR_BAD_REQUEST, "only pick takes \"view\", which is a string");
    return read_count(&question->x, envelope, "x", picks, "pick", err) &&
           read_count(&question->y, envelope, "y", picks, "pick", err) &&
           question_set_view(question, view, err);
}

static bool read_operation(struct request *request, const cJSON *envelope, struct outline outline,
                           struct error *err)
{
    const struct operation *operation = find_operation(text_field(envelope, "op"));
    if (!operation)
        return FAIL(err, ERROR_BAD_REQUEST,
                    "\"op\" must be render, plan, pick, outline, info, mesh, put, cancel, status, "
                    "watch or auth, as in "
                    "{\"op\":\"render\",\"id\":1,\"job\":{...}}");
    enum request_op op = request->op = operation->op;
    request->question.kind = operation->question;
    if (!check_field_names(envelope, err) ||
        !read_count(&request->question.frame, envelope, "frame", op == OP_ASK,
                    "plan, pick, outline or mesh", err) ||
        !read_count(&request->question.of, envelope, "of", operation->question == QUESTION_MESH,
                    "mesh", err) ||
        !read_pixel(&request->question, envelope, err) ||
        !read_count(&request->first_frame, envelope, "first_frame", op == OP_RENDER, "render", err))
        return false;
    const char *hash = text_field(envelope, "sha256"), *token = text_field(envelope, "token");
    if ((op == OP_RENDER || op == OP_ASK) && !outline.job.size)
        return FAIL(err, ERROR_BAD_REQUEST, "%s needs a \"job\"", operation->name);
    if (op == OP_PUT && !outline.bytes.size)
        return FAIL(err, ERROR_BAD_REQUEST, "put needs \"bytes\", the size of the file");
    if (op == OP_PUT && !(hash && sha256_from_text(request->sha256, hash)))
        return FAIL(err, ERROR_BAD_REQUEST, "put needs \"sha256\": 64 hexadecimal digits");
    if (op != OP_PUT && request->payload_bytes)
        return FAIL(err, ERROR_BAD_REQUEST, "only put takes \"bytes\"");
    if (op == OP_AUTH && !token)
        return FAIL(err, ERROR_BAD_REQUEST, "auth needs \"token\", a string");
    request->token = token ? memory_printf("%s", token) : NULL;
    request->job = outline.job;
    return read_watch(request, envelope, err);
}

bool request_parse(struct request *request, struct bytes line, struct error *err)
{
    *request = (struct request){0};
    line = skip_byte_order_mark(line);
    struct outline outline = skim_request(line);
    bool id_valid = read_id(request, outline.id);
    read_payload_size(request, outline.bytes);
    if (request->framing_lost)
        return FAIL(err, ERROR_BAD_REQUEST, "\"bytes\" must be a whole number, 0 or more");
    cJSON *envelope = parse_envelope(line, outline.job, err);
    if (!envelope)
        return false;
    bool ok = false;
    if (!cJSON_IsObject(envelope))
        error_set(err, ERROR_BAD_REQUEST, "a request is a JSON object, with an \"op\"");
    else if (!id_valid)
        error_set(err, ERROR_BAD_REQUEST,
                  "\"id\" must be a string of at most %d bytes, or a whole number below 2^53",
                  LONGEST_ID);
    else
        ok = read_operation(request, envelope, outline, err);
    cJSON_Delete(envelope);
    return ok;
}

void request_release(struct request *request)
{
    free(request->id);
    free(request->token);
    free(request->fault);
    *request = (struct request){0};
}
