#include "server/front/server.h"

#include "base/memory.h"
#include "server/front/peer.h"

#include <inttypes.h>
#include <nettle/memops.h>
#include <stdlib.h>
#include <string.h>

enum { FREE_INPUT_BYTES = 8192 };

bool server_accepts_token(const struct server *server, const char *token)
{
    struct content_key given = content_key_of(token, strlen(token));
    return !server->options.has_token || memeql_sec(&given, &server->options.token, sizeof given);
}

uint64_t server_identify_owner(struct server *server, int socket)
{
    if (server->options.has_token)
        return 0;
    struct peer peer = peer_identify(server->peer_lookup, socket);
    char *name;
    if (peer.kind == PEER_USER)
        name = memory_printf("user %u", peer.user);
    else if (peer.kind == PEER_ELSEWHERE)
        name =
            memory_printf("address %s", inet_ntop(AF_INET6, &peer.address,
                                                  (char[INET6_ADDRSTRLEN]){0}, INET6_ADDRSTRLEN));
    else
        name = memory_printf("unknown %" PRIu64, server->unknown_peers++);
    struct content_key key = content_key_of(name, strlen(name));
    free(name);
    uint64_t owner;
    memcpy(&owner, key.bytes, sizeof owner);
    return owner;
}

bool server_check_connections(const struct server *server, uint64_t count, struct error *err)
{
    uint64_t most = server->options.limits.connections;
    return count <= most ||
           FAIL(err, ERROR_BUSY, "%" PRIu64 " connections are open (the limit connections)", most);
}

bool server_claim_input(struct server *server, size_t *claimed, size_t size, struct error *err)
{
    if (size <= FREE_INPUT_BYTES || size <= *claimed)
        return true;
    uint64_t most = server->options.limits.input_bytes;
    if (server->input_bytes + size - *claimed > most)
        return FAIL(err, ERROR_BUSY,
                    "the server holds %" PRIu64 " bytes of requests (the limit input_bytes); "
                    "try again when some have finished",
                    most);
    server->input_bytes += size - *claimed;
    *claimed = size;
    return true;
}

void server_return_input(struct server *server, size_t *claimed)
{
    server->input_bytes -= *claimed;
    *claimed = 0;
}

bool server_refuse_job_size(const struct server *server, struct error *err)
{
    return FAIL(err, ERROR_LIMIT,
                "the job is larger than %" PRIu64 " bytes (the limit job_bytes); "
                "a large mesh can be sent as .npy files",
                server->options.limits.job_bytes);
}

cJSON *reply_create(const char *type, const char *id)
{
    cJSON *reply = cJSON_CreateObject();
    cJSON_AddStringToObject(reply, "type", type);
    cJSON_AddRawToObject(reply, "id", id ? id : "null");
    return reply;
}

cJSON *reply_create_error(const char *id, const struct error *err)
{
    cJSON *reply = reply_create("error", id);
    cJSON_AddStringToObject(reply, "code", error_code_name(err->code));
    if (err->path[0])
        cJSON_AddStringToObject(reply, "path", err->path);
    cJSON_AddStringToObject(reply, "message", err->message);
    return reply;
}

char *reply_finish(cJSON *json)
{
    char *text = cJSON_PrintUnformatted(json);
    if (!text)
        memory_exhausted();
    cJSON_Delete(json);
    size_t length = strlen(text);
    text = memory_resize(text, length + 2, 1);
    memcpy(text + length, "\n", 2);
    return text;
}

char *reply_print_as_http(const char *status, const struct error *err)
{
    char *body = reply_finish(reply_create_error(NULL, err));
    char *response = memory_printf("HTTP/1.1 %s\r\nContent-Type: application/json\r\n"
                                   "Content-Length: %zu\r\nConnection: close\r\n\r\n%s",
                                   status, strlen(body), body);
    free(body);
    return response;
}
