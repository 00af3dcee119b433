#include "server/http/http.h"

#include "base/memory.h"
#include "server/front/log.h"
#include "server/front/sockets.h"
#include "server/http/http_body.h"
#include "server/http/http_head.h"
#include "server/http/http_job.h"
#include "server/http/http_respond.h"
#include "server/http/http_routes.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CONNECTION_MEMORY = 64 * 1024 };

struct http_door {
    uv_tcp_t listener;
    struct server *server;
    struct MHD_Daemon *daemon; /* NULL once it is closed */
    uv_poll_t events;
    uv_timer_t timer;
    uv_idle_t at_once; /* a timer of 0 that restarts itself would keep libuv from polling */
    LIST_HEAD(, exchange) exchanges;
    bool closing, breaking;
};

/* Driving libmicrohttpd */

static void run(struct http_door *door);

static void on_events(uv_poll_t *handle, int status, int events)
{
    (void)status, (void)events;
    run(handle->data);
}

static void on_timer(uv_timer_t *handle)
{
    run(handle->data);
}

static void on_idle(uv_idle_t *handle)
{
    run(handle->data);
}

static void run_soon(struct http_door *door)
{
    if (door->daemon)
        uv_idle_start(&door->at_once, on_idle);
}

static void stop_daemon(struct http_door *door)
{
    struct MHD_Daemon *daemon = door->daemon;
    door->daemon = NULL;
    uv_close((uv_handle_t *)&door->events, NULL);
    uv_close((uv_handle_t *)&door->timer, NULL);
    uv_close((uv_handle_t *)&door->at_once, NULL);
    MHD_stop_daemon(daemon);
}

static void run(struct http_door *door)
{
    uv_idle_stop(&door->at_once);
    MHD_run(door->daemon);
    MHD_UNSIGNED_LONG_LONG wait_ms;
    if (door->closing && LIST_EMPTY(&door->exchanges))
        stop_daemon(door);
    else if (MHD_get_timeout(door->daemon, &wait_ms) != MHD_YES)
        uv_timer_stop(&door->timer);
    else if (wait_ms)
        uv_timer_start(&door->timer, on_timer, wait_ms, 0);
    else
        run_soon(door);
}

/* A request's life */

static struct exchange *begin_exchange(struct http_door *door, struct MHD_Connection *connection,
                                       const char *target, const char *method, const char *version)
{
    struct exchange *exchange = memory_zeroed(1, sizeof *exchange);
    exchange->server = door->server;
    exchange->connection = connection;
    exchange->resumed = run_soon;
    exchange->socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    exchange->aborted = door->breaking;
    LIST_INSERT_HEAD(&door->exchanges, exchange, link);
    struct error err;
    if (exchange_read_head(exchange, target, version, &err))
        exchange_route(exchange, method);
    else
        exchange_respond_json(exchange, MHD_HTTP_BAD_REQUEST, reply_create_error(NULL, &err));
    exchange->left_unread = exchange->responded;
    return exchange;
}

/* libmicrohttpd's epoll is edge-triggered, and it misses an end of input that came together with
 * the last bytes. Shutting down the reading side raises the event again. */
static void repeat_end_of_input(const struct exchange *exchange)
{
    char byte;
    if (recv(exchange->socket, &byte, 1, MSG_PEEK | MSG_DONTWAIT) == 0)
        shutdown(exchange->socket, SHUT_RD);
}

static enum MHD_Result on_request(void *door, struct MHD_Connection *connection, const char *target,
                                  const char *method, const char *version, const char *data,
                                  size_t *size, void **context)
{
    struct exchange *exchange = *context;
    if (!exchange) {
        *context = exchange = begin_exchange(door, connection, target, method, version);
        repeat_end_of_input(exchange);
    } else if (exchange->aborted) {
        return MHD_NO;
    } else if (*size) {
        if (exchange->body && !http_body_add(exchange->body, (struct bytes){(void *)data, *size}))
            exchange_sleep(exchange);
        *size = 0;
        repeat_end_of_input(exchange);
    } else if (!exchange->responded && !exchange->suspended) {
        exchange->answer(exchange);
        if (!exchange->responded)
            exchange_sleep(exchange);
    }
    return exchange->aborted && !exchange->suspended ? MHD_NO : MHD_YES;
}

static void on_completed(void *door, struct MHD_Connection *connection, void **context,
                         enum MHD_RequestTerminationCode reason)
{
    (void)door, (void)connection, (void)reason;
    struct exchange *exchange = *context;
    if (!exchange)
        return;
    if (exchange->left_unread)
        sockets_linger(exchange->server->loop, exchange->socket);
    LIST_REMOVE(exchange, link);
    http_job_destroy(exchange->job);
    http_body_destroy(exchange->body);
    free(exchange->host);
    free(exchange);
    *context = NULL;
}

/* Connections */

static void count_connection(void *server, struct MHD_Connection *connection, void **context,
                             enum MHD_ConnectionNotificationCode event)
{
    (void)connection, (void)context;
    ((struct server *)server)->connections += event == MHD_CONNECTION_NOTIFY_STARTED ? 1 : -1;
}

static void hand_over(struct http_door *door, int descriptor)
{
    struct server *server = door->server;
    struct error err;
    if (!server_check_connections(server, server->connections + 1, &err)) {
        char *response = reply_print_as_http("503 Service Unavailable", &err);
        send(descriptor, response, strlen(response), MSG_DONTWAIT);
        free(response);
        sockets_linger(server->loop, descriptor);
        return;
    }
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    if (getpeername(descriptor, (struct sockaddr *)&peer, &size) < 0)
        return;
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy >= 0)
        MHD_add_connection(door->daemon, copy, (struct sockaddr *)&peer, size);
    run_soon(door);
}

/* libuv accepts, so that both doors bind alike and survive running out of descriptors alike. */
static void on_connection(uv_stream_t *listener, int status)
{
    if (status < 0) {
        log_fault("cannot accept an HTTP connection: %s", uv_strerror(status));
        return;
    }
    uv_tcp_t *socket = memory_zeroed(1, sizeof *socket);
    int descriptor = sockets_accept(listener, socket);
    if (descriptor >= 0)
        hand_over((struct http_door *)listener, descriptor);
    uv_close((uv_handle_t *)socket, sockets_free_handle);
}

bool http_open(struct server *server, const struct sockaddr_storage *address, struct error *err)
{
    struct http_door *door = server->http = memory_zeroed(1, sizeof *door);
    door->server = server;
    server->http_port = server->options.http_port;
    if (!sockets_listen(server->loop, &door->listener, *address, &server->http_port, on_connection,
                        err)) {
        error_prefix(err, "--http-port");
        return false;
    }
    door->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL,
        on_request, door,                                                                //
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, door,                                 //
        MHD_OPTION_NOTIFY_CONNECTION, count_connection, server,                          //
        MHD_OPTION_CONNECTION_LIMIT, UINT_MAX,                                           //
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,                   //
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)server->options.limits.request_seconds, //
        MHD_OPTION_END);
    if (!door->daemon)
        return FAIL(err, ERROR_LIMIT, "cannot start the HTTP server: %s", strerror(errno));
    door->events.data = door->timer.data = door->at_once.data = door;
    uv_poll_init(server->loop, &door->events,
                 MHD_get_daemon_info(door->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_poll_start(&door->events, UV_READABLE, on_events);
    uv_timer_init(server->loop, &door->timer);
    uv_idle_init(server->loop, &door->at_once);
    return true;
}

void http_stop_listening(struct http_door *door)
{
    uv_close((uv_handle_t *)&door->listener, NULL);
}

void http_close(struct http_door *door, bool at_once)
{
    door->closing = true;
    door->breaking |= at_once;
    struct exchange *exchange;
    LIST_FOREACH (exchange, &door->exchanges, link)
        if (at_once)
            exchange_abort(exchange);
    run_soon(door);
}

void http_destroy(struct http_door *door)
{
    free(door);
}
