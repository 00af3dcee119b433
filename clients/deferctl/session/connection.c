#include "clients/deferctl/session/connection.h"

#include "base/memory.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/terminal.h"

#include <errno.h>
#include <math.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define DEFAULT_PORT "7450"
#define MOST_HEADER_BYTES (256 * MIB)
#define MOST_PAYLOAD_BYTES (16384 * MIB)

enum { CONNECT_SECONDS = 10, IDLE_SECONDS = 30, MOST_NESTING = 64 };

const char *member_text(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return text ? text : "";
}

double member_number(const cJSON *object, const char *key)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

static const char *server_name(const struct connection *server)
{
    return server->address ? server->address : "the private daemon";
}

/* Takes HOST, HOST:PORT, [IPV6] and [IPV6]:PORT. Returns the port, or NULL. */
static const char *split_address(const char *address, char *host, size_t host_size)
{
    bool bracketed = address[0] == '[';
    const char *start = address + bracketed, *end = strchrnul(start, bracketed ? ']' : ':');
    if ((bracketed && !*end) || end == start || (size_t)(end - start) >= host_size)
        return NULL;
    snprintf(host, host_size, "%.*s", (int)(end - start), start);
    end += bracketed;
    if (!*end)
        return DEFAULT_PORT;
    char *rest = NULL;
    long port = strtol(end + 1, &rest, 10);
    return *end == ':' && !*rest && port >= 1 && port <= UINT16_MAX ? end + 1 : NULL;
}

static int connect_to(const struct addrinfo *address)
{
    int peer = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (peer < 0)
        return -1;
    struct timeval patience = {.tv_sec = CONNECT_SECONDS}, forever = {0};
    setsockopt(peer, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (connect(peer, address->ai_addr, address->ai_addrlen) != 0) {
        int error = errno == EINPROGRESS ? ETIMEDOUT : errno;
        close(peer);
        errno = error;
        return -1;
    }
    /* A job may wait in a queue for any time, so only probes can tell that a machine is gone. */
    setsockopt(peer, SOL_SOCKET, SO_SNDTIMEO, &forever, sizeof forever);
    setsockopt(peer, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(peer, IPPROTO_TCP, TCP_KEEPIDLE, &(int){IDLE_SECONDS}, sizeof(int));
    setsockopt(peer, IPPROTO_TCP, TCP_KEEPINTVL, &(int){CONNECT_SECONDS}, sizeof(int));
    setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return peer;
}

static bool dial(struct connection *server, const char *address, struct error *err)
{
    const char *port = split_address(address, server->host, sizeof server->host);
    if (!port)
        return FAIL(err, ERROR_LOCAL, "the server's address must be HOST:PORT, not \"%s\"",
                    address);
    server->unreachable = true;
    struct addrinfo *found = NULL;
    int problem =
        getaddrinfo(server->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (problem)
        return FAIL(err, ERROR_LOCAL, "cannot connect to %s: %s", address, gai_strerror(problem));
    int peer = -1;
    for (const struct addrinfo *next = found; next && peer < 0; next = next->ai_next)
        peer = connect_to(next);
    if (peer < 0)
        error_set(err, ERROR_LOCAL, "cannot connect to %s: %s", address, strerror(errno));
    else if (!(server->stream = fdopen(peer, "r")))
        memory_exhausted();
    freeaddrinfo(found);
    server->unreachable = peer < 0;
    return peer >= 0;
}

static bool authenticate(struct connection *server, const char *token, struct error *err)
{
    cJSON *request = request_create("auth", 0);
    cJSON_AddStringToObject(request, "token", token);
    struct reply reply = {0};
    bool ok =
        connection_send(server, request, err) && connection_expect(server, "done", &reply, err);
    reply_release(&reply);
    if (!ok)
        connection_close(server);
    return ok;
}

bool connection_prepare(struct connection *server, struct error *err)
{
    return server->address || server->daemon.pid || private_daemon_start(&server->daemon, err);
}

bool connection_open(struct connection *server, struct error *err)
{
    server->lost = server->unreachable = false;
    if (server->stream)
        return true;
    if (server->address)
        return dial(server, server->address, err) &&
               (!server->token || authenticate(server, server->token, err));
    if (!connection_prepare(server, err) || !private_daemon_wait(&server->daemon, err))
        return false;
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%d", server->daemon.port);
    return dial(server, address, err) && authenticate(server, server->daemon.token, err);
}

void connection_close(struct connection *server)
{
    if (server->stream)
        fclose(server->stream);
    server->stream = NULL;
}

void connection_release(struct connection *server)
{
    connection_close(server);
    private_daemon_stop(&server->daemon);
}

cJSON *request_create(const char *op, size_t id)
{
    cJSON *request = cJSON_CreateObject();
    cJSON_AddStringToObject(request, "op", op);
    cJSON_AddNumberToObject(request, "id", (double)id);
    return request;
}

bool connection_send_bytes(struct connection *server, struct bytes bytes, struct error *err)
{
    if (disk_append(fileno(server->stream), server_name(server), bytes, err))
        return true;
    struct reply reply = {0};
    while (connection_receive(server, &reply, err) && reply_check(&reply, err))
        continue;
    reply_release(&reply);
    return false;
}

bool connection_send(struct connection *server, cJSON *request, struct error *err)
{
    char *text = cJSON_PrintUnformatted(request);
    size_t length = strlen(text);
    text[length] = '\n';
    bool ok = connection_send_bytes(server, (struct bytes){(uint8_t *)text, length + 1}, err);
    free(text);
    cJSON_Delete(request);
    return ok;
}

static bool fail_lost(struct connection *server, struct error *err)
{
    server->lost = true;
    return FAIL(err, ERROR_LOCAL, "the connection to %s was closed before the reply was complete%s",
                server_name(server),
                server->heard || !server->address ? "" : "; is that deferd's TCP port?");
}

static bool fail_foreign(const struct connection *server, struct error *err)
{
    return FAIL(err, ERROR_LOCAL, "%s does not speak deferd's TCP protocol; is that an HTTP port?",
                server_name(server));
}

static bool receive_line(struct connection *server, struct buffer *line, struct error *err)
{
    for (int c; (c = getc_unlocked(server->stream)) != '\n';) {
        if (c == EOF)
            return fail_lost(server, err);
        if (line->size == MOST_HEADER_BYTES)
            return fail_foreign(server, err);
        *buffer_extend(line, 1) = (uint8_t)c;
    }
    return true;
}

/* The buffer grows with what really comes, whatever the header promised. */
static bool receive_payload(struct connection *server, struct reply *reply, struct error *err)
{
    if (!cJSON_HasObjectItem(reply->header, "bytes"))
        return true;
    double promised = member_number(reply->header, "bytes");
    if (!(promised >= 0 && promised <= MOST_PAYLOAD_BYTES) || promised != floor(promised))
        return fail_foreign(server, err);
    for (size_t left = (size_t)promised; left;) {
        size_t step = left < MIB ? left : MIB;
        if (fread(buffer_extend(&reply->payload, step), step, 1, server->stream) != 1)
            return fail_lost(server, err);
        left -= step;
    }
    return true;
}

bool connection_receive(struct connection *server, struct reply *reply, struct error *err)
{
    cJSON_Delete(reply->header);
    reply->header = NULL;
    reply->type = "";
    reply->payload.size = 0;
    if (!receive_line(server, &reply->payload, err))
        return false;
    server->heard = true;
    reply->header = json_parse(buffer_view(&reply->payload), MOST_NESTING, ERROR_BAD_REQUEST, err);
    reply->type = member_text(reply->header, "type");
    reply->payload.size = 0;
    return reply->type[0] ? receive_payload(server, reply, err) : fail_foreign(server, err);
}

bool reply_check(const struct reply *reply, struct error *err)
{
    if (strcmp(reply->type, "error") != 0)
        return true;
    const char *name = member_text(reply->header, "code");
    enum error_code code = 0;
    while (code != ERROR_LOCAL && strcmp(name, error_code_name(code)) != 0)
        code++;
    const char *message = member_text(reply->header, "message");
    error_set(err, code, "%s%s", message[0] ? message : "the server refused",
              code == ERROR_UNAUTHORIZED ? " (give it with --token or DEFERD_TOKEN)" : "");
    if (code == ERROR_LOCAL)
        error_prefix(err, "%s", name);
    error_set_path(err, "%s", member_text(reply->header, "path"));
    return false;
}

bool connection_expect(struct connection *server, const char *type, struct reply *reply,
                       struct error *err)
{
    while (connection_receive(server, reply, err) && reply_check(reply, err))
        if (strcmp(reply->type, type) == 0)
            return true;
    return false;
}

void reply_release(struct reply *reply)
{
    cJSON_Delete(reply->header);
    buffer_release(&reply->payload);
    *reply = (struct reply){0};
}

bool connection_status(struct connection *server, struct reply *status, struct error *err)
{
    return connection_open(server, err) &&
           connection_send(server, request_create("status", 0), err) &&
           connection_expect(server, "status", status, err);
}

static uint64_t limit_named(const cJSON *limits, const char *name, uint64_t otherwise)
{
    double value = member_number(limits, name);
    return value >= 0 && value < 0x1p62 ? (uint64_t)value : otherwise;
}

bool connection_limits(struct connection *server, struct limits *limits, struct error *err)
{
    struct reply status = {0};
    bool ok = connection_status(server, &status, err);
    const cJSON *given = cJSON_GetObjectItem(status.header, "limits");
#define X(name, value, meaning) limits->name = limit_named(given, #name, value);
    LIMITS(X)
#undef X
    reply_release(&status);
    return ok;
}
