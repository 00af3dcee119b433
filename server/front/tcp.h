/* The TCP door: the protocol of docs/protocol.md. */
#pragma once

#include "server/front/server.h"

/* Listens, and sets the server's `tcp` and `port`. */
bool tcp_open(struct server *server, const struct sockaddr_storage *address, struct error *err);

/* The `watch` requests of that owner's open connections. The caller deletes the list. */
cJSON *tcp_describe_watchers(const struct tcp_door *door, uint64_t owner);

void tcp_stop_listening(struct tcp_door *door);

/* Closes each connection once its replies are out, or `at_once`. It may be called again. */
void tcp_close(struct tcp_door *door, bool at_once);

/* After the loop has ended. */
void tcp_destroy(struct tcp_door *door);
