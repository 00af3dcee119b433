/* Carrying out a connection's requests, or refusing them if they are late or too large. */
#pragma once

#include "server/front/tcp_connection.h"

/* Whatever is left of its bytes will be skipped. */
void connection_end_upload(struct connection *connection, const struct error *err);

void connection_authorize(struct connection *connection);
bool tcp_refuse_stranger(struct error *err);
void connection_forget_line(struct connection *connection);

/* Answers a line that is not going to be parsed, with the id if its start shows one. */
void connection_refuse_line(struct connection *connection, const struct error *err);

void connection_start_deadline(struct connection *connection);
void connection_handle_line(struct connection *connection);
