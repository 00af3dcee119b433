#include "server/http/http_exchange.h"

#include "base/memory.h"
#include "server/front/sockets.h"

static void on_hangup(uv_poll_t *hangup, int status, int events)
{
    (void)status, (void)events;
    exchange_abort(hangup->data);
}

void exchange_sleep(struct exchange *exchange)
{
    if (exchange->suspended)
        return;
    exchange->suspended = true;
    MHD_suspend_connection(exchange->connection);
    if (!exchange->job)
        return;
    /* libmicrohttpd does not watch a suspended connection, and a job must not outlive it. */
    exchange->hangup = memory_zeroed(1, sizeof *exchange->hangup);
    exchange->hangup->data = exchange;
    uv_poll_init_socket(exchange->server->loop, exchange->hangup, exchange->socket);
    uv_poll_start(exchange->hangup, UV_DISCONNECT, on_hangup);
}

void exchange_wake(struct exchange *exchange)
{
    if (!exchange->suspended)
        return;
    exchange->suspended = false;
    if (exchange->hangup)
        uv_close((uv_handle_t *)exchange->hangup, sockets_free_handle);
    exchange->hangup = NULL;
    MHD_resume_connection(exchange->connection);
    exchange->resumed(exchange->server->http);
}

void exchange_abort(struct exchange *exchange)
{
    exchange->aborted = true;
    shutdown(exchange->socket, SHUT_RDWR);
    exchange_wake(exchange);
}
