/* The TCP protocol from the client's side, to a named server or else to a private daemon. */
#pragma once

#include "base/json.h"
#include "clients/deferctl/session/private_daemon.h"
#include "protocol/limits.h"

/* Set `address` and `token`, and leave the rest zero. */
struct connection {
    const char *address; /* HOST:PORT; NULL for a private daemon */
    const char *token;   /* or NULL; a private daemon gets its own */
    struct private_daemon daemon;
    char host[256];
    FILE *stream;     /* NULL until connected */
    bool lost;        /* the last failure was that the server went away */
    bool unreachable; /* the last failure was that it could not be connected to */
    bool heard;       /* it has replied at some time */
};

struct reply {
    cJSON *header;
    const char *type;
    struct buffer payload;
};

/* Starts the private daemon, if one is needed and not yet started, and does not wait for it. */
bool connection_prepare(struct connection *server, struct error *err);

/* Connects and gives the token, unless that is done. */
bool connection_open(struct connection *server, struct error *err);

/* The next connection_open connects again. */
void connection_close(struct connection *server);

/* Also ends the private daemon. */
void connection_release(struct connection *server);

/* A request to add members to. */
cJSON *request_create(const char *op, size_t id);

/* Sends the request and deletes it. If the server hung up after saying why, that is the error. */
bool connection_send(struct connection *server, cJSON *request, struct error *err);
bool connection_send_bytes(struct connection *server, struct bytes bytes, struct error *err);

/* Replaces `reply`, which starts zeroed, with the next one. An `error` reply is a reply too. */
bool connection_receive(struct connection *server, struct reply *reply, struct error *err);

/* Receives until a reply of `type`, or fails with the server's error, which `reply` then holds. */
bool connection_expect(struct connection *server, const char *type, struct reply *reply,
                       struct error *err);

/* Fails with the server's error if the reply is one. */
bool reply_check(const struct reply *reply, struct error *err);
void reply_release(struct reply *reply);

/* Opens the connection and asks. No other request may be running. */
bool connection_status(struct connection *server, struct reply *status, struct error *err);
bool connection_limits(struct connection *server, struct limits *limits, struct error *err);

/* A member that is a string, or else "". */
const char *member_text(const cJSON *object, const char *key);

/* A member that is a number, or else NaN. */
double member_number(const cJSON *object, const char *key);
