/* multipart/form-data (RFC 7578, and RFC 2046, 5.1), read as it arrives. Between calls it holds
 * one part's headers at most, and how the bytes are cut makes no difference to the parts. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct multipart_part {
    const char *field;     /* UTF-8; empty if there is none */
    const char *file_name; /* UTF-8, or NULL */
    const char *type;      /* its Content-Type, or NULL */
};

/* `begin` comes before each part's content, with strings that live as long as the call. A file
 * input that was left empty is no part. Either call may fail, which ends the reading. */
struct multipart_calls {
    bool (*begin)(void *context, const struct multipart_part *part, struct error *err);
    bool (*content)(void *context, struct bytes data, struct error *err);
};

/* Returns NULL if the request's Content-Type has no usable boundary. */
struct multipart *multipart_create(const char *content_type, const struct multipart_calls *calls,
                                   void *context, struct error *err);

/* After a failure, it can only be destroyed. */
bool multipart_read(struct multipart *form, struct bytes data, struct error *err);

/* There are no more bytes. Fails unless the last boundary has come. */
bool multipart_finish(const struct multipart *form, struct error *err);

/* Accepts NULL. */
void multipart_destroy(struct multipart *form);
