#include "base/memory.h"
#include "protocol/message.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define HASH "E3B0C44298FC1C149AFBF4C8996FB92427AE41E4649B934CA495991B7852B855"

static const char stream[] =
    "\xef\xbb\xbf\r\n"
    "{\"op\":\"put\",\"id\":1e3,\"sha256\":\"" HASH "\",\"bytes\":5}\r\n"
    "a\n\nb{"
    "{ \"Job\" : {\"id\":2,\"a\":[\"}\\\"\",\"\\\\\"]}, \"op\":\"render\",\"id\":\"\\u0078\"}\n"
    "{\"id\":4,\"job\":\"" HASH HASH HASH "\"}\n"
    "\n"
    "{\"op\":\"status\"}\n";

static void note(struct buffer *transcript, char *text)
{
    buffer_append(transcript, text, strlen(text));
    free(text);
}

static void note_line(struct buffer *transcript, struct message_reader *reader, bool too_long)
{
    /* A copy with nothing after it, so that AddressSanitizer sees a read past the end. */
    size_t size = reader->line.size;
    uint8_t *line = memcpy(memory_zeroed(size, 1), reader->line.data, size);
    struct request request;
    struct error err;
    bool valid = request_parse(&request, (struct bytes){line, size}, &err);
    assert_true(valid || err.message[0]);
    assert_true(!request.job.size ||
                (request.job.data > line && request.job.data + request.job.size < line + size));
    const char *outcome = valid ? "ok" : "bad";
    note(transcript,
         memory_printf("<%s id=%s hash=%.4s job=%.*s>", too_long ? "long" : outcome,
                       request.id ? request.id : "-", request.sha256, (int)request.job.size,
                       request.job.size ? (const char *)request.job.data : ""));
    reader->payload_left = too_long ? 0 : request.payload_bytes;
    request_release(&request);
    buffer_release(&reader->line);
    free(line);
}

/* What a reader makes of `text` when it comes in pieces of 1 to `longest_piece` bytes. */
static char *transcribe(const char *text, size_t size, size_t longest_piece, unsigned *seed)
{
    struct message_reader reader = {.longest_line = 150};
    struct buffer transcript = {0};
    for (size_t start = 0; start < size;) {
        size_t length = 1 + rand_r(seed) % longest_piece;
        struct bytes piece,
            input = {(const uint8_t *)text + start, length < size - start ? length : size - start};
        start += input.size;
        for (enum message_event event; (event = message_read(&reader, &input, &piece));) {
            if (event == MESSAGE_PAYLOAD)
                buffer_append(&transcript, piece.data, piece.size);
            else
                note_line(&transcript, &reader, event == MESSAGE_TOO_LONG);
        }
        assert_true(input.size == 0 && reader.line.size <= reader.longest_line);
    }
    buffer_release(&reader.line);
    buffer_append(&transcript, "", 1);
    return (char *)transcript.data;
}

static void a_stream_gives_its_requests_however_it_is_cut(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (size_t longest_piece = 1; longest_piece < 2 * sizeof stream; longest_piece++) {
        char *transcript = transcribe(stream, strlen(stream), longest_piece, &seed);
        assert_string_equal(transcript,
                            "<ok id=1000 hash=e3b0 job=>a\n\nb{"
                            "<ok id=\"x\" hash= job={\"id\":2,\"a\":[\"}\\\"\",\"\\\\\"]}>"
                            "<long id=4 hash= job=><ok id=- hash= job=>");
        free(transcript);
    }
}

static void a_damaged_stream_reads_the_same_however_it_is_cut(void **state)
{
    (void)state;
    static const char marks[] = "{}[]\":,\\\n 09-e\xff";
    unsigned seed = 2;
    for (int round = 0; round < 5000; round++) {
        char text[sizeof stream];
        memcpy(text, stream, sizeof text);
        for (int i = 0; i <= round % 8; i++) {
            size_t place = rand_r(&seed) % sizeof text;
            text[place] = marks[rand_r(&seed) % sizeof marks];
        }
        char *whole = transcribe(text, sizeof text, 100000, &seed);
        char *cut = transcribe(text, sizeof text, 7, &seed);
        assert_string_equal(whole, cut);
        free(whole);
        free(cut);
    }
}

static bool is_http(const char *line)
{
    return message_is_http((struct bytes){(const uint8_t *)line, strlen(line)});
}

static void http_is_told_from_other_text(void **state)
{
    (void)state;
    assert_true(is_http("POST /v1/render HTTP/1.1\r") && is_http("GET /cut-sho"));
    assert_true(is_http("OPTIONS * HTTP/1.1") && is_http("PRI * HTTP/2.0"));
    assert_false(is_http("{\"comment\":\"GET / HTTP/1.1\"}") || is_http("HELP me") ||
                 is_http("GET "));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stream_gives_its_requests_however_it_is_cut),
        cmocka_unit_test(a_damaged_stream_reads_the_same_however_it_is_cut),
        cmocka_unit_test(http_is_told_from_other_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
