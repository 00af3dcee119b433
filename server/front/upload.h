/* One file on its way into the store, hashed and written off the loop. */
#pragma once

#include "server/front/arrival.h"

enum upload_state {
    UPLOAD_READY,  /* for more bytes */
    UPLOAD_BUSY,   /* stop reading until the arrival's `changed` is called */
    UPLOAD_STORED, /* and pinned until the upload is destroyed */
    UPLOAD_FAILED, /* further bytes are ignored */
};

/* `sha256` is the hash that the content must have, or NULL. The arrival must outlive the upload. */
struct upload *upload_create(struct arrival *arrival, const char *sha256);

/* Copies the bytes. It takes them even when busy. */
void upload_write(struct upload *upload, struct bytes data);

/* There are no more bytes. It may be called again. */
void upload_finish(struct upload *upload);

/* Fills `err` if the upload has failed. */
enum upload_state upload_state(const struct upload *upload, struct error *err);

/* Of a stored upload. */
const char *upload_sha256(const struct upload *upload);

/* At any time. Accepts NULL. */
void upload_destroy(struct upload *upload);
