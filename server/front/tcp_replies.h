/* Writing to a connection. */
#pragma once

#include "server/front/tcp_connection.h"

extern const struct client_calls connection_client_calls;

/* Sends `text` and then the output, if there is one, and frees both. */
void connection_send_text(struct connection *connection, char *text, struct packet *output);

void connection_send_reply(struct connection *connection, cJSON *reply);

/* Answers the request at hand: `err`, or `done` if it is NULL. */
void connection_answer(struct connection *connection, const struct error *err);
