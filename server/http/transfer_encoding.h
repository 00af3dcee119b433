/* A form part's Content-Transfer-Encoding (RFC 2045, 6), undone as the bytes come. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <nettle/base64.h>

struct transfer_decoder {
    enum { TRANSFER_PLAIN, TRANSFER_BASE64, TRANSFER_QUOTED_PRINTABLE } encoding;
    struct base64_decode_ctx base64;
    bool escaping;    /* after a "=" of quoted-printable */
    char first_digit; /* of that escape, or 0 */
};

/* `name` is the header's value, or NULL. */
bool transfer_decoder_init(struct transfer_decoder *decoder, const char *name, struct error *err);

/* Replaces `*data` with what it stands for, which may lie in `storage`. */
bool transfer_decode(struct transfer_decoder *decoder, struct bytes *data, struct buffer *storage,
                     struct error *err);

/* Fails if the content ended within an escape. */
bool transfer_decoder_finish(struct transfer_decoder *decoder, struct error *err);
