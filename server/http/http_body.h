/* A request's body as it arrives: a job, a file, or a multipart form. Files are streamed to the
 * store, and stay pinned as long as the body lives. */
#pragma once

#include "server/front/ticket.h"
#include "server/front/upload.h"
#include "server/http/http_exchange.h"

/* For the exchange's `body_kind`; `sha256` is for BODY_FILE. Returns NULL if the headers alone
 * show that the body will not do. */
struct http_body *http_body_create(struct exchange *exchange, const char *sha256,
                                   struct error *err);

/* Accepts NULL. */
void http_body_destroy(struct http_body *body);

/* Returns false if the disk is behind; the exchange is woken when it has caught up. After an
 * error, which libmicrohttpd lets us report only at the end, the bytes are discarded. */
bool http_body_add(struct http_body *body, struct bytes data);

/* There are no more bytes. While it returns UPLOAD_BUSY, call it again after a wake. */
enum upload_state http_body_finish(struct http_body *body, struct error *err);

/* The rest are for a finished body. */

bool http_body_take_job(struct http_body *body, struct submission *submission, struct error *err);

/* A text field of Drake's form, and the hash of a file field. NULL if there is none. */
const char *http_body_field(const struct http_body *body, const char *name);
const char *http_body_file(const struct http_body *body, const char *name);
