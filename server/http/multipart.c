#include "server/http/multipart.h"

#include "base/memory.h"
#include "server/http/http_fields.h"
#include "server/http/transfer_encoding.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* RFC 2046 allows a boundary 70 characters, which some clients exceed. */
enum { LONGEST_BOUNDARY = 256, LONGEST_PADDING = 1024, LONGEST_HEADERS = 8192, CRLF_SIZE = 2 };

struct multipart {
    const struct multipart_calls *calls;
    void *context;
    char *delimiter; /* CRLF, two hyphens and the boundary */
    enum { IN_PREAMBLE, IN_HEADERS, IN_CONTENT, IN_EPILOGUE } place;
    struct buffer unread, decoded;
    const char *outer_field; /* if this is the content of a part */

    /* The part at hand */
    char *field, *file_name, *type;
    struct transfer_decoder decoder;
    struct multipart *files; /* RFC 7578, 4.3: older clients nest the files of one field */
    bool announced;
    size_t lead; /* what is left of the blank line, whose CRLF may also start a delimiter */
};

static void skip(struct bytes *input, size_t size)
{
    input->data += size;
    input->size -= size;
}

/* A part */

static void forget_part(struct multipart *form)
{
    multipart_destroy(form->files);
    form->files = NULL;
    free(form->field);
    free(form->file_name);
    free(form->type);
    form->field = form->file_name = form->type = NULL;
}

static bool blame_part(const struct multipart *form, struct error *err)
{
    error_prefix(err, "the form's field \"%.100s\"", form->field);
    return false;
}

/* Each of `lines` follows a CRLF. Returns the value with its folded lines joined, or NULL. */
static char *find_header(const char *lines, const char *name)
{
    for (const char *line = lines; (line = strstr(line, "\r\n"));) {
        line += CRLF_SIZE;
        if (strncasecmp(line, name, strlen(name)) != 0)
            continue;
        const char *colon = line + strlen(name) + strspn(line + strlen(name), " \t");
        if (*colon != ':')
            continue;
        char *value = memory_printf("%s", colon + 1 + strspn(colon + 1, " \t")), *end;
        while ((end = strstr(value, "\r\n")) && isblank((unsigned char)end[CRLF_SIZE]))
            end[0] = end[1] = ' ';
        if (end)
            *end = '\0';
        return value;
    }
    return NULL;
}

static bool prepare_content(struct multipart *form, const char *encoding, struct error *err)
{
    if (!transfer_decoder_init(&form->decoder, encoding, err))
        return false;
    if (form->outer_field || form->file_name || !http_field_is(form->type, "multipart/mixed"))
        return true;
    if (form->decoder.encoding != TRANSFER_PLAIN) /* RFC 2045, 6.4 */
        return FAIL(err, ERROR_BAD_REQUEST, "nested files may not be encoded as a whole");
    form->files = multipart_create(form->type, form->calls, form->context, err);
    if (form->files)
        form->files->outer_field = form->field;
    return form->files;
}

static bool begin_part(struct multipart *form, struct bytes headers, struct error *err)
{
    char *lines = memory_printf("%.*s", (int)headers.size, (const char *)headers.data);
    char *disposition = find_header(lines, "Content-Disposition");
    char *encoding = find_header(lines, "Content-Transfer-Encoding");
    forget_part(form);
    form->type = find_header(lines, "Content-Type");
    form->file_name = http_field_text(disposition, "filename");
    form->field = http_field_text(disposition, "name");
    bool is_named = form->field || form->file_name;
    if (!form->field)
        form->field = memory_printf("%s", form->outer_field ? form->outer_field : "");
    form->announced = false;
    form->lead = CRLF_SIZE;
    form->place = IN_CONTENT;
    bool ok = is_named ? prepare_content(form, encoding, err) || blame_part(form, err)
                       : FAIL(err, ERROR_BAD_REQUEST,
                              "a part of the form has no Content-Disposition with a name");
    free(encoding);
    free(disposition);
    free(lines);
    return ok;
}

static bool announce(struct multipart *form, struct error *err)
{
    if (form->announced)
        return true;
    form->announced = true;
    struct multipart_part part = {form->field, form->file_name, form->type};
    return form->calls->begin(form->context, &part, err);
}

static bool pass_content(struct multipart *form, struct bytes data, struct error *err)
{
    size_t lead = form->lead < data.size ? form->lead : data.size;
    form->lead -= lead;
    skip(&data, lead);
    if (form->place == IN_PREAMBLE || !data.size)
        return true;
    if (!transfer_decode(&form->decoder, &data, &form->decoded, err))
        return blame_part(form, err);
    if (form->files)
        return multipart_read(form->files, data, err);
    return !data.size || (announce(form, err) && form->calls->content(form->context, data, err));
}

static bool end_part(struct multipart *form, struct error *err)
{
    if (form->place == IN_PREAMBLE)
        return true;
    if (!transfer_decoder_finish(&form->decoder, err))
        return blame_part(form, err);
    if (form->files)
        return multipart_finish(form->files, err) || blame_part(form, err);
    bool no_file_chosen = form->file_name && !*form->file_name;
    return no_file_chosen || announce(form, err);
}

/* Each of these two takes what it can from the start of `input`, which may be nothing. */

static bool read_headers(struct multipart *form, struct bytes *input, struct error *err)
{
    size_t searched = input->size < LONGEST_HEADERS ? input->size : LONGEST_HEADERS;
    const uint8_t *end = memmem(input->data, searched, "\r\n\r\n", 4);
    if (!end)
        return searched < LONGEST_HEADERS ||
               FAIL(err, ERROR_LIMIT, "a part of the form has more than %d bytes of headers",
                    LONGEST_HEADERS);
    struct bytes headers = {input->data, end - input->data};
    skip(input, headers.size + CRLF_SIZE);
    return begin_part(form, headers, err);
}

static bool read_content(struct multipart *form, struct bytes *input, struct error *err)
{
    size_t length = strlen(form->delimiter);
    const uint8_t *found = memmem(input->data, input->size, form->delimiter, length);
    struct bytes content = {input->data, found ? (size_t)(found - input->data) : 0};
    if (!found && input->size >= length)
        content.size = input->size - (length - 1); /* the rest may begin a delimiter */
    if (content.size || !found) {
        skip(input, content.size);
        return pass_content(form, content, err);
    }
    const uint8_t *after = found + length;
    size_t left = input->size - length, padding = 0;
    while (padding < left && padding < LONGEST_PADDING && isblank(after[padding]))
        padding++;
    if (left < padding + CRLF_SIZE)
        return true;
    bool is_last = memcmp(after, "--", 2) == 0;
    if (!is_last && memcmp(after + padding, "\r\n", CRLF_SIZE) != 0) {
        skip(input, length); /* a line that only starts like a boundary */
        return pass_content(form, (struct bytes){found, length}, err);
    }
    skip(input, length + padding);
    bool ok = end_part(form, err);
    form->place = is_last ? IN_EPILOGUE : IN_HEADERS;
    return ok;
}

bool multipart_read(struct multipart *form, struct bytes data, struct error *err)
{
    if (form->place == IN_EPILOGUE)
        return true;
    buffer_append(&form->unread, data.data, data.size);
    struct bytes input = buffer_view(&form->unread);
    for (size_t before = 0; input.size != before && form->place != IN_EPILOGUE;) {
        before = input.size;
        if (!(form->place == IN_HEADERS ? read_headers : read_content)(form, &input, err))
            return false;
    }
    memmove(form->unread.data, input.data, input.size);
    form->unread.size = input.size;
    return true;
}

bool multipart_finish(const struct multipart *form, struct error *err)
{
    const char *boundary = form->delimiter + CRLF_SIZE;
    if (form->place == IN_PREAMBLE)
        return FAIL(err, ERROR_BAD_REQUEST,
                    "the form has no line \"%s\" that ends in CRLF, as its Content-Type promises",
                    boundary);
    return form->place == IN_EPILOGUE ||
           FAIL(err, ERROR_BAD_REQUEST, "the form is cut short: it does not end in \"%s--\"",
                boundary);
}

struct multipart *multipart_create(const char *content_type, const struct multipart_calls *calls,
                                   void *context, struct error *err)
{
    char *boundary = http_field_parameter(content_type, "boundary");
    struct multipart *form = NULL;
    if (boundary && *boundary && strlen(boundary) <= LONGEST_BOUNDARY) {
        form = memory_zeroed(1, sizeof *form);
        form->calls = calls;
        form->context = context;
        form->delimiter = memory_printf("\r\n--%s", boundary);
        buffer_append(&form->unread, "\r\n", CRLF_SIZE); /* the first boundary may open the body */
    } else {
        error_set(err, ERROR_BAD_REQUEST,
                  "the form's Content-Type needs a boundary of 1 to %d characters",
                  LONGEST_BOUNDARY);
    }
    free(boundary);
    return form;
}

void multipart_destroy(struct multipart *form)
{
    if (!form)
        return;
    forget_part(form);
    buffer_release(&form->unread);
    buffer_release(&form->decoded);
    free(form->delimiter);
    free(form);
}
