/* The HTTP door: libmicrohttpd, driven by the loop. docs/http.md has the routes. */
#pragma once

#include "server/front/server.h"

/* Listens, and sets the server's `http` and `http_port`. */
bool http_open(struct server *server, const struct sockaddr_storage *address, struct error *err);

void http_stop_listening(struct http_door *door);

/* Closes the door when its requests are answered, or `at_once`. It may be called again. */
void http_close(struct http_door *door, bool at_once);

/* After the loop has ended. */
void http_destroy(struct http_door *door);
