/* An input is a Content-Type and, after a NUL, a form. It must read the same whole as in pieces. */
#include "base/memory.h"
#include "server/http/http_fields.h"
#include "server/http/multipart.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>
#include <unistr.h>

static bool note_part(void *transcript, const struct multipart_part *part, struct error *err)
{
    (void)err;
    const char *file_name = part->file_name ? part->file_name : "(none)";
    assert(!u8_check((const uint8_t *)part->field, strlen(part->field)));
    assert(!u8_check((const uint8_t *)file_name, strlen(file_name)));
    buffer_printf(transcript, "[%s, %s, %s]", part->field, file_name, part->type ? part->type : "");
    return true;
}

static bool note_content(void *transcript, struct bytes data, struct error *err)
{
    (void)err;
    buffer_append(transcript, data.data, data.size);
    return true;
}

/* The parts, or else the error. */
static struct buffer transcribe(const char *type, struct bytes body, size_t step)
{
    static const struct multipart_calls calls = {note_part, note_content};
    struct buffer transcript = {0};
    struct error err = {0};
    struct multipart *form = multipart_create(type, &calls, &transcript, &err);
    bool ok = form;
    for (size_t at = 0; ok && at < body.size; at += step) {
        size_t size = body.size - at < step ? body.size - at : step;
        ok = multipart_read(form, (struct bytes){body.data + at, size}, &err);
    }
    if (!ok || !multipart_finish(form, &err)) {
        check_error(&err);
        buffer_release(&transcript);
        buffer_printf(&transcript, "%s", err.message);
    }
    multipart_destroy(form);
    return transcript;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes body, head = fuzz_split((struct bytes){data, size}, &body);
    char *type = memory_printf("%.*s", (int)head.size, (const char *)head.data);
    http_accept_prefers(type, "application/x-tar", "image/png");
    struct buffer whole = transcribe(type, body, size), cut = transcribe(type, body, size % 7 + 1);
    assert(whole.size == cut.size && (!whole.size || memcmp(whole.data, cut.data, cut.size) == 0));
    buffer_release(&whole);
    buffer_release(&cut);
    free(type);
    return 0;
}
