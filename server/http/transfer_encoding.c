#include "server/http/transfer_encoding.h"

#include "server/http/http_fields.h"

#include <ctype.h>
#include <stdlib.h>

static const char *const names[] = {
    [TRANSFER_BASE64] = "base64", [TRANSFER_QUOTED_PRINTABLE] = "quoted-printable"};

bool transfer_decoder_init(struct transfer_decoder *decoder, const char *name, struct error *err)
{
    *decoder = (struct transfer_decoder){0};
    base64_decode_init(&decoder->base64);
    if (http_field_is(name, names[TRANSFER_BASE64]))
        decoder->encoding = TRANSFER_BASE64;
    else if (http_field_is(name, names[TRANSFER_QUOTED_PRINTABLE]))
        decoder->encoding = TRANSFER_QUOTED_PRINTABLE;
    else if (name && !http_field_is(name, "binary") && !http_field_is(name, "8bit") &&
             !http_field_is(name, "7bit"))
        return FAIL(err, ERROR_BAD_REQUEST, "unknown Content-Transfer-Encoding \"%.100s\"", name);
    return true;
}

static bool refuse_content(const struct transfer_decoder *decoder, struct error *err)
{
    return FAIL(err, ERROR_BAD_REQUEST, "the content is not %s, as Content-Transfer-Encoding says",
                names[decoder->encoding]);
}

static bool unquote(struct transfer_decoder *decoder, struct bytes data, struct buffer *out)
{
    for (size_t i = 0; i < data.size; i++) {
        uint8_t byte = data.data[i];
        if (!decoder->escaping) {
            decoder->escaping = byte == '=';
            if (!decoder->escaping)
                out->data[out->size++] = byte;
        } else if (isxdigit(byte) && decoder->first_digit) {
            const char digits[] = {decoder->first_digit, (char)byte, '\0'};
            out->data[out->size++] = (uint8_t)strtol(digits, NULL, 16);
            decoder->escaping = false;
            decoder->first_digit = 0;
        } else if (isxdigit(byte)) {
            decoder->first_digit = (char)byte;
        } else if (isspace(byte) && !decoder->first_digit) {
            decoder->escaping = byte != '\n'; /* a soft line break */
        } else {
            return false;
        }
    }
    return true;
}

bool transfer_decode(struct transfer_decoder *decoder, struct bytes *data, struct buffer *storage,
                     struct error *err)
{
    if (decoder->encoding == TRANSFER_PLAIN)
        return true;
    storage->size = 0;
    buffer_extend(storage, data->size); /* neither encoding grows when it is undone */
    storage->size = 0;
    bool valid = decoder->encoding == TRANSFER_BASE64
                     ? base64_decode_update(&decoder->base64, &storage->size, storage->data,
                                            data->size, (const char *)data->data)
                     : unquote(decoder, *data, storage);
    *data = buffer_view(storage);
    return valid || refuse_content(decoder, err);
}

bool transfer_decoder_finish(struct transfer_decoder *decoder, struct error *err)
{
    return (base64_decode_final(&decoder->base64) && !decoder->first_digit) ||
           refuse_content(decoder, err);
}
