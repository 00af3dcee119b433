/* One connection of the TCP door, as its files share it. */
#pragma once

#include "server/front/scheduler.h"
#include "server/front/upload.h"

struct connection {
    uv_tcp_t socket;
    uv_timer_t deadline; /* for the token, a line that holds memory, and an upload's next bytes */
    int holds;           /* handles and work that must end before it is freed */
    struct server *server;
    struct client client;
    LIST_ENTRY(connection) link;
    bool authorized, reading, closed;
    bool input_ended; /* the client has closed its sending side */
    bool refusing;    /* we take no more requests, and close after the last reply */

    struct message_reader reader;
    size_t claimed_input;
    struct buffer unread; /* received, while the request before it is not finished */

    /* The request at hand */
    uv_work_t parse_work;
    bool parsing, request_valid;
    struct request request;
    struct error request_error;
    struct upload *upload;
    struct arrival arrival; /* also says who the client is */

    size_t writes, reply_bytes;
};

/* tcp.c: reading */

/* Does whatever has become possible. */
void connection_advance(struct connection *connection);

/* tcp_requests.c */

/* Whatever is left of its bytes will be skipped. */
void connection_end_upload(struct connection *connection, const struct error *err);

void connection_authorize(struct connection *connection);
bool tcp_refuse_stranger(struct error *err);
void connection_forget_line(struct connection *connection);

/* Answers a line that is not going to be parsed, with the id if its start shows one. */
void connection_refuse_line(struct connection *connection, const struct error *err);

void connection_start_deadline(struct connection *connection);
void connection_handle_line(struct connection *connection);

/* tcp_replies.c */

extern const struct client_calls connection_client_calls;

void connection_release_hold(struct connection *connection);
void connection_drop_upload(struct connection *connection);
void connection_close_now(struct connection *connection);
void connection_close_if_finished(struct connection *connection);

/* Sends `text` and then the output, if there is one, and frees both. */
void connection_send_text(struct connection *connection, char *text, struct packet *output);

void connection_send_reply(struct connection *connection, cJSON *reply);

/* Answers the request at hand: `err`, or `done` if it is NULL. */
void connection_answer(struct connection *connection, const struct error *err);
