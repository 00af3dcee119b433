/* One HTTP request and its response, as the routes see it. */
#pragma once

#include "server/front/server.h"

#include <microhttpd.h>
#include <sys/queue.h>

enum body_kind { BODY_NONE, BODY_FILE, BODY_JOB, BODY_DRAKE_FORM };

struct exchange {
    struct server *server;
    struct MHD_Connection *connection;
    int socket;
    uint64_t owner; /* not set for a public route */
    const char *path;
    char *host; /* NULL if an HTTP/1.0 request names none */
    enum body_kind body_kind;
    struct http_body *body; /* NULL until there is one to read */
    struct http_job *job;   /* NULL until one is submitted */

    /* Called when the body has arrived, and after each exchange_wake, until it responds. */
    void (*answer)(struct exchange *exchange);

    /* http.c's */
    bool suspended, responded, aborted, left_unread;
    uv_poll_t *hangup;
    LIST_ENTRY(exchange) link;
};

/* http.c: waiting */

/* From a callback of libmicrohttpd's: nothing more happens until exchange_wake. */
void exchange_sleep(struct exchange *exchange);
void exchange_wake(struct exchange *exchange);

/* Breaks the connection. The exchange ends later, from the loop. */
void exchange_abort(struct exchange *exchange);

/* http_routes.c: checks the request's headers, and either responds or sets `answer`. */
void exchange_route(struct exchange *exchange, const char *method);

/* http_head.c */

/* Sets `path` and `host`, and fails if the request is not valid HTTP. */
bool exchange_read_head(struct exchange *exchange, const char *target, const char *version,
                        struct error *err);

/* NULL if the request has none. */
const char *exchange_header(const struct exchange *exchange, const char *name);

/* Whether the query has this name, as in "?unlisted". */
bool exchange_has_flag(const struct exchange *exchange, const char *name);

/* As http_accept_prefers, for the request's Accept headers. */
bool exchange_prefers(const struct exchange *exchange, const char *other, const char *usual);

/* http_respond.c */

/* Each takes over the response or the JSON. */
void exchange_respond(struct exchange *exchange, unsigned status, const char *content_type,
                      struct MHD_Response *response);
void exchange_respond_json(struct exchange *exchange, unsigned status, cJSON *json);
struct MHD_Response *response_from_text(char *text);

/* Responds with the error object `reply`, or on Drake's route, with Drake's form of it. */
void exchange_respond_error(struct exchange *exchange, cJSON *reply, const struct error *err);
void exchange_fail(struct exchange *exchange, const struct error *err);
