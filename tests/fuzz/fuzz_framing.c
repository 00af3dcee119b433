/* An input is what a client sends. It must read the same whole as cut into pieces. */
#include "base/json.h"
#include "protocol/message.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { LONGEST_LINE = 512 };

/* Replies quote the id as it is, so it must be JSON. */
static void check_id(const char *id)
{
    struct error err;
    cJSON *json =
        json_parse((struct bytes){(const uint8_t *)id, strlen(id)}, 1, ERROR_BAD_REQUEST, &err);
    assert(cJSON_IsString(json) || cJSON_IsNumber(json));
    cJSON_Delete(json);
}

/* Returns the size of the payload that the line announces. */
static uint64_t check_line(struct bytes line)
{
    struct request request;
    struct error err = {0};
    message_is_http(line);
    if (!request_parse(&request, line, &err))
        check_error(&err);
    else if (request.op == OP_RENDER || request.op == OP_ASK)
        assert(request.job.data >= line.data &&
               request.job.data + request.job.size <= line.data + line.size);
    if (request.id)
        check_id(request.id);
    uint64_t payload_bytes = request.payload_bytes;
    request_release(&request);
    return payload_bytes;
}

static struct buffer transcribe(const uint8_t *data, size_t size, size_t step)
{
    struct buffer transcript = {0};
    struct message_reader reader = {.longest_line = LONGEST_LINE};
    for (size_t at = 0; at < size; at += step) {
        struct bytes input = {data + at, size - at < step ? size - at : step}, piece;
        for (enum message_event event; (event = message_read(&reader, &input, &piece));) {
            if (event == MESSAGE_PAYLOAD) {
                buffer_append(&transcript, piece.data, piece.size);
                continue;
            }
            assert(reader.line.size <= LONGEST_LINE);
            buffer_append(&transcript, &event, sizeof event);
            buffer_append(&transcript, reader.line.data, reader.line.size);
            uint64_t payload_bytes = check_line(buffer_view(&reader.line));
            reader.payload_left = event == MESSAGE_LINE ? payload_bytes : 0;
            buffer_release(&reader.line);
        }
        assert(input.size == 0);
    }
    buffer_release(&reader.line);
    return transcript;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer whole = transcribe(data, size, size), cut = transcribe(data, size, size % 7 + 1);
    assert(whole.size == cut.size && (!whole.size || memcmp(whole.data, cut.data, cut.size) == 0));
    buffer_release(&whole);
    buffer_release(&cut);
    return 0;
}
