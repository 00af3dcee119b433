/* What the parts of the front share. The front is one libuv loop that never touches GL, decodes
 * an asset or builds a job's tree; unless a header says otherwise, only that loop calls it.
 *
 *   tcp, http  ->  scheduler  ->  pool  ->  (channel)  ->  worker  ->  renderer
 *       \-> upload -> store <-/ */
#pragma once

#include "base/buffer.h"
#include "server/front/options.h"

#include <cjson/cJSON.h>
#include <sys/queue.h>
#include <uv.h>

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

struct server {
    uv_loop_t *loop;
    struct options options;
    struct store *store;
    struct pool *pool;
    struct scheduler *scheduler;
    struct history *history;
    struct tcp_door *tcp;
    struct http_door *http;
    LIST_HEAD(, arrival) arrivals;
    int peer_lookup;
    uint64_t unknown_peers;
    int port, http_port;
    bool on_loopback;
    uint64_t started_ms;
    uint64_t connections, input_bytes; /* what counts against the limits of these names */
};

/* Takes the same time wherever the two differ. True if no token is needed. */
bool server_accepts_token(const struct server *server, const char *token);

/* A number for whoever is at the other end of the socket. Uploads, recent jobs and what the workers
 * cache are each one owner's. All who have the token are one; without a token, each user of this
 * machine is one, and each address elsewhere. */
uint64_t server_identify_owner(struct server *server, int socket);

/* Fails with ERROR_BUSY if `count` connections are past the limit. */
bool server_check_connections(const struct server *server, uint64_t count, struct error *err);

/* Makes `*claimed` cover a message that now holds `size` bytes, or fails with ERROR_BUSY. Small
 * messages are free, so that clients who hoard the allowance cannot shut out the others. */
bool server_claim_input(struct server *server, size_t *claimed, size_t size, struct error *err);
void server_return_input(struct server *server, size_t *claimed);

/* Sets the error for a job that is past the limit job_bytes, and returns false. */
bool server_refuse_job_size(const struct server *server, struct error *err);

/* A reply that starts with its type and its id, which is JSON or NULL. */
cJSON *reply_create(const char *type, const char *id);
cJSON *reply_create_error(const char *id, const struct error *err);

/* Deletes `json` and returns it as a line, with the newline. Free the result. */
char *reply_finish(cJSON *json);

/* A whole HTTP response with an error, for a connection that libmicrohttpd does not have. */
char *reply_print_as_http(const char *status, const struct error *err);
