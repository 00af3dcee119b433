/* One HTTP request and its response, as the routes see it, and how it waits. */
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

    /* The door's */
    void (*resumed)(struct http_door *door); /* libmicrohttpd has work to do again */
    bool suspended, responded, aborted, left_unread;
    uv_poll_t *hangup;
    LIST_ENTRY(exchange) link;
};

/* From a callback of libmicrohttpd's: nothing more happens until exchange_wake. */
void exchange_sleep(struct exchange *exchange);
void exchange_wake(struct exchange *exchange);

/* Breaks the connection. The exchange ends later, from the loop. */
void exchange_abort(struct exchange *exchange);
