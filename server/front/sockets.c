#include "server/front/sockets.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KEEPALIVE_S = 60, LINGER_MS = 2000, MOST_LINGERING = 128 };

static bool is_loopback(const struct sockaddr_storage *address)
{
    if (address->ss_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

/* The port has the same place in both families. */
static in_port_t *port_of(struct sockaddr_storage *address)
{
    return &((struct sockaddr_in *)address)->sin_port;
}

bool sockets_resolve(struct server *server, struct sockaddr_storage *address, struct error *err)
{
    const struct options *options = &server->options;
    const char *name = options->bind + (options->bind[0] == '[');
    char *host = memory_printf("%.*s", (int)strcspn(name, "]"), name);
    struct addrinfo *found;
    int status = getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    free(host);
    if (status)
        return FAIL(err, ERROR_BAD_REQUEST, "--bind %s: %s", options->bind, gai_strerror(status));
    /* Of a name's addresses, IPv4 is the one that every client tries. */
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next)
        chosen = chosen->ai_next;
    memcpy(address, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    server->on_loopback = is_loopback(address);
    if (!server->on_loopback && !options->has_token && !options->no_auth)
        return FAIL(err, ERROR_UNAUTHORIZED,
                    "--bind %s is open to other machines: give --token or --token-file "
                    "(DEFERD_TOKEN), or --no-auth to serve anyone",
                    options->bind);
    return true;
}

bool sockets_listen(uv_loop_t *loop, uv_tcp_t *listener, struct sockaddr_storage address, int *port,
                    uv_connection_cb on_connection, struct error *err)
{
    *port_of(&address) = htons((uint16_t)*port);
    uv_tcp_init(loop, listener);
    int status = uv_tcp_bind(listener, (struct sockaddr *)&address, 0);
    if (!status)
        status = uv_listen((uv_stream_t *)listener, SOMAXCONN, on_connection);
    if (!status)
        status = uv_tcp_getsockname(listener, (struct sockaddr *)&address, &(int){sizeof address});
    if (status)
        return FAIL(err, ERROR_BUSY, "cannot listen on port %d: %s", *port, uv_strerror(status));
    *port = ntohs(*port_of(&address));
    return true;
}

int sockets_accept(uv_stream_t *listener, uv_tcp_t *socket)
{
    int descriptor;
    uv_tcp_init(listener->loop, socket);
    if (uv_accept(listener, (uv_stream_t *)socket) || uv_fileno((uv_handle_t *)socket, &descriptor))
        return -1;
    uv_tcp_nodelay(socket, true);
    uv_tcp_keepalive(socket, true, KEEPALIVE_S);
    return descriptor;
}

void sockets_name_peer(int descriptor, char name[PEER_NAME_SIZE])
{
    struct sockaddr_storage address;
    memset(&address, 0, sizeof address);
    char host[INET6_ADDRSTRLEN] = "unknown";
    if (getpeername(descriptor, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0)
        uv_ip_name((struct sockaddr *)&address, host, sizeof host);
    snprintf(name, PEER_NAME_SIZE, address.ss_family == AF_INET6 ? "[%s]:%d" : "%s:%d", host,
             ntohs(*port_of(&address)));
}

uint32_t sockets_ms_since_sending(int descriptor)
{
    struct tcp_info info = {0};
    getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    return info.tcpi_last_data_sent;
}

void sockets_acknowledge_now(int descriptor)
{
    setsockopt(descriptor, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
}

void sockets_lend_buffer(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer)
{
    (void)handle, (void)suggested_size;
    static char bytes[READ_SIZE];
    *buffer = uv_buf_init(bytes, sizeof bytes);
}

void sockets_free_handle(uv_handle_t *handle)
{
    free(handle);
}

struct lingerer {
    uv_tcp_t socket;
    uv_timer_t deadline;
};

static unsigned lingerer_count;

static void on_deadline_closed(uv_handle_t *deadline)
{
    lingerer_count--;
    struct lingerer *lingerer = CONTAINER_OF(deadline, struct lingerer, deadline);
    uv_close((uv_handle_t *)&lingerer->socket, sockets_free_handle);
}

static void stop_lingering(uv_timer_t *deadline)
{
    uv_read_stop((uv_stream_t *)&CONTAINER_OF(deadline, struct lingerer, deadline)->socket);
    uv_close((uv_handle_t *)deadline, on_deadline_closed);
}

static void discard(uv_stream_t *socket, ssize_t size, const uv_buf_t *buffer)
{
    (void)buffer;
    if (size < 0)
        stop_lingering(&((struct lingerer *)socket)->deadline);
}

void sockets_linger(uv_loop_t *loop, int descriptor)
{
    int copy = lingerer_count < MOST_LINGERING ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0) : -1;
    if (copy < 0)
        return;
    lingerer_count++;
    shutdown(copy, SHUT_WR);
    struct lingerer *lingerer = memory_zeroed(1, sizeof *lingerer);
    uv_tcp_init(loop, &lingerer->socket);
    uv_tcp_open(&lingerer->socket, copy);
    uv_read_start((uv_stream_t *)&lingerer->socket, sockets_lend_buffer, discard);
    uv_timer_init(loop, &lingerer->deadline);
    uv_timer_start(&lingerer->deadline, stop_lingering, LINGER_MS, 0);
    /* It must not delay the daemon's exit. */
    uv_unref((uv_handle_t *)&lingerer->socket);
    uv_unref((uv_handle_t *)&lingerer->deadline);
}
