/* One connection of the TCP door, and how it is closed. tcp.c reads from it, tcp_requests.c
 * carries out what was read, and tcp_replies.c writes. */
#pragma once

#include "server/front/scheduler_clients.h"
#include "server/front/upload.h"

struct connection {
    uv_tcp_t socket;
    uv_timer_t deadline; /* for the token, a line that holds memory, and an upload's next bytes */
    int holds;           /* handles and work that must end before it is freed */
    struct server *server;
    /* Does whatever has become possible: call it when something that held up input has ended. */
    void (*advance)(struct connection *connection);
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

    /* From its latest `watch` request */
    char watch[LONGEST_WATCH_KEY + 1];
    char *watch_fault;

    size_t writes, reply_bytes;
};

void connection_release_hold(struct connection *connection);
void connection_drop_upload(struct connection *connection);
void connection_close_now(struct connection *connection);
void connection_close_if_finished(struct connection *connection);
