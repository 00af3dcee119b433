#include "server/front/upload.h"

#include "base/memory.h"
#include "server/front/scheduler.h"
#include "server/front/store.h"
#include "server/ipc/channel.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WAITING_BYTES = 1 << 20 };

struct upload {
    struct server *server;
    struct arrival *arrival; /* NULL once it is destroyed */
    char expected[SHA256_HEX_LENGTH + 1];
    struct stored_file *file;
    struct buffer waiting;
    bool working, finished, stored, failed;
    struct error error;

    /* These belong to the pool's thread while `working`. */
    uv_work_t work;
    struct buffer writing;
    struct sha256_ctx hash;
    int write_error;
};

static void drop_buffer(struct upload *upload, struct buffer *buffer)
{
    upload->server->input_bytes -= buffer->size;
    buffer_release(buffer);
}

static void hash_and_write(uv_work_t *work)
{
    struct upload *upload = CONTAINER_OF(work, struct upload, work);
    sha256_update(&upload->hash, upload->writing.size, upload->writing.data);
    struct iovec part = {upload->writing.data, upload->writing.size};
    upload->write_error = write_fully(upload->file->descriptor, &part, 1) ? 0 : errno;
}

static void publish(struct upload *upload)
{
    uint8_t digest[SHA256_DIGEST_SIZE];
    char hex[SHA256_HEX_LENGTH + 1] = "";
    sha256_digest(&upload->hash, sizeof digest, digest);
    base16_encode_update(hex, sizeof digest, digest);
    upload->failed = upload->expected[0] && strcmp(hex, upload->expected) != 0;
    upload->stored = !upload->failed;
    if (upload->stored)
        upload->file =
            store_publish(upload->server->store, upload->file, upload->arrival->owner, hex);
    else
        error_set(&upload->error, ERROR_BAD_REQUEST, "the file's SHA-256 is %s, not %s", hex,
                  upload->expected);
}

static void on_written(uv_work_t *work, int status);

static void advance(struct upload *upload)
{
    if (upload->working || upload->stored)
        return;
    if (upload->failed) {
        drop_buffer(upload, &upload->waiting);
    } else if (upload->waiting.size) {
        upload->writing = upload->waiting;
        upload->waiting = (struct buffer){0};
        upload->working = true;
        uv_queue_work(upload->server->loop, &upload->work, hash_and_write, on_written);
    } else if (upload->finished) {
        publish(upload);
    }
}

static void on_written(uv_work_t *work, int status)
{
    (void)status;
    struct upload *upload = CONTAINER_OF(work, struct upload, work);
    upload->working = false;
    drop_buffer(upload, &upload->writing);
    if (!upload->arrival) {
        upload_destroy(upload);
        return;
    }
    if (upload->write_error) {
        upload->failed = true;
        store_report_failure(upload->server->store, upload->write_error, &upload->error);
    }
    advance(upload);
    upload->arrival->changed(upload->arrival);
}

/* After the store has refused: whether it is worth asking again. */
static bool make_room(const struct upload *upload)
{
    return upload->error.code == ERROR_BUSY &&
           (arrival_make_room(upload->arrival) ||
            scheduler_free_uploads(upload->server->scheduler, upload->arrival->sender));
}

struct upload *upload_create(struct arrival *arrival, const char *sha256)
{
    struct upload *upload = memory_zeroed(1, sizeof *upload);
    upload->server = arrival->server;
    upload->arrival = arrival;
    if (sha256)
        memcpy(upload->expected, sha256, sizeof upload->expected);
    sha256_init(&upload->hash);
    arrival_count_file(arrival);
    do
        upload->file = store_begin(upload->server->store, &upload->error);
    while (!upload->file && make_room(upload));
    upload->failed = !upload->file;
    return upload;
}

void upload_write(struct upload *upload, struct bytes data)
{
    arrival_count_bytes(upload->arrival, data.size);
    while (!upload->failed &&
           !store_grow(upload->server->store, upload->file, data.size, &upload->error))
        upload->failed = !make_room(upload);
    if (!upload->failed) {
        buffer_append(&upload->waiting, data.data, data.size);
        upload->server->input_bytes += data.size;
    }
    advance(upload);
}

void upload_finish(struct upload *upload)
{
    upload->finished = true;
    advance(upload);
}

enum upload_state upload_state(const struct upload *upload, struct error *err)
{
    if (upload->failed) {
        *err = upload->error;
        return UPLOAD_FAILED;
    }
    if (upload->stored)
        return UPLOAD_STORED;
    /* Uploads can wait, so they leave half of the allowance to jobs, which cannot. */
    const struct server *server = upload->server;
    bool crowded = server->input_bytes > server->options.limits.input_bytes / 2;
    bool full = upload->finished || crowded || upload->waiting.size >= MOST_WAITING_BYTES;
    return upload->working && full ? UPLOAD_BUSY : UPLOAD_READY;
}

const char *upload_sha256(const struct upload *upload)
{
    return upload->file->sha256;
}

void upload_destroy(struct upload *upload)
{
    if (!upload)
        return;
    upload->arrival = NULL;
    if (upload->working)
        return;
    drop_buffer(upload, &upload->waiting);
    if (upload->file)
        store_unpin(upload->server->store, upload->file);
    free(upload);
}
