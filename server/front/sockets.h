/* Listening, accepting and closing, for both doors. */
#pragma once

#include "server/front/server.h"

enum { PEER_NAME_SIZE = 64, READ_SIZE = 256 * 1024 };

/* Resolves --bind and sets `on_loopback`. Fails if the address is open to others and neither a
 * token nor --no-auth was given. */
bool sockets_resolve(struct server *server, struct sockaddr_storage *address, struct error *err);

/* Initialises `listener`, even on failure. Replaces a `*port` of 0 with the one picked. */
bool sockets_listen(uv_loop_t *loop, uv_tcp_t *listener, struct sockaddr_storage address, int *port,
                    uv_connection_cb on_connection, struct error *err);

/* Initialises `socket`, even on failure. Returns its descriptor, or -1. */
int sockets_accept(uv_stream_t *listener, uv_tcp_t *socket);

void sockets_name_peer(int descriptor, char name[PEER_NAME_SIZE]);

/* How long ago the kernel last sent data, which it cannot while the peer reads none. */
uint32_t sockets_ms_since_sending(int descriptor);

/* For a message that has come in part: a sender with Nagle's algorithm on holds back the rest
 * until the first part is acknowledged, which the kernel would put off for 40 ms. */
void sockets_acknowledge_now(int descriptor);

/* Call it before closing a socket whose peer may still be sending. It keeps a copy open for a
 * moment and discards the input, since a reset would destroy our last reply. */
void sockets_linger(uv_loop_t *loop, int descriptor);

/* A uv_alloc_cb that always gives the same READ_SIZE bytes. */
void sockets_lend_buffer(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer);

/* A uv_close_cb for a handle that is an allocation of its own. */
void sockets_free_handle(uv_handle_t *handle);
