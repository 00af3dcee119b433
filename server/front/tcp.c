#include "server/front/tcp.h"

#include "base/memory.h"
#include "server/front/log.h"
#include "server/front/sockets.h"
#include "server/front/tcp_replies.h"
#include "server/front/tcp_requests.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    STRANGER_BYTES = 4096,          /* of input, and of replies, before the token is given */
    LINE_READ_SIZE = 65536,         /* so that one client's burst of requests is a short turn */
    UNREAD_REPLY_BYTES = 256 * 1024 /* other than frames; beyond it, requests are left unread */
};

struct tcp_door {
    uv_tcp_t listener;
    struct server *server;
    LIST_HEAD(, connection) connections;
};

static void connection_advance(struct connection *connection);

static void on_upload_change(struct arrival *arrival)
{
    struct connection *connection = CONTAINER_OF(arrival, struct connection, arrival);
    uv_timer_stop(&connection->deadline); /* an upload may be slow, but not silent */
    connection_advance(connection);
}

static void on_upload_ousted(struct arrival *arrival, const struct error *err)
{
    connection_end_upload(CONTAINER_OF(arrival, struct connection, arrival), err);
}

/* Answers an upload that has ended. Returns whether the bytes after it have to wait. */
static bool upload_holds_input(struct connection *connection)
{
    if (!connection->upload)
        return false;
    if (!connection->reader.payload_left)
        upload_finish(connection->upload);
    struct error err;
    enum upload_state state = upload_state(connection->upload, &err);
    if (state == UPLOAD_STORED || state == UPLOAD_FAILED)
        connection_end_upload(connection, state == UPLOAD_FAILED ? &err : NULL);
    return state == UPLOAD_BUSY;
}

static bool can_take_input(struct connection *connection)
{
    size_t allowance = connection->authorized ? UNREAD_REPLY_BYTES : STRANGER_BYTES;
    return !upload_holds_input(connection) && !connection->closed && !connection->refusing &&
           !connection->parsing && connection->reply_bytes < allowance;
}

static void take_message(struct connection *connection, struct bytes *input)
{
    struct message_reader *reader = &connection->reader;
    struct bytes piece;
    struct error err;
    enum message_event event = message_read(reader, input, &piece);
    if (event == MESSAGE_PAYLOAD) {
        if (connection->upload)
            upload_write(connection->upload, piece);
    } else if (event == MESSAGE_TOO_LONG) {
        if (connection->authorized)
            server_refuse_job_size(connection->server, &err);
        else
            tcp_refuse_stranger(&err);
        connection_refuse_line(connection, &err);
    } else if (!server_claim_input(connection->server, &connection->claimed_input,
                                   reader->line.size, &err)) {
        reader->skipping = event == MESSAGE_INCOMPLETE;
        connection_refuse_line(connection, &err);
    } else if (event == MESSAGE_LINE) {
        connection_handle_line(connection);
    } else if (!reader->line.size) {
        connection_forget_line(connection);
    } else if (connection->claimed_input) {
        connection_start_deadline(connection);
    }
}

/* Takes what it can of `input`, and keeps the rest for later. */
static void take_input(struct connection *connection, struct bytes input)
{
    while (input.size && can_take_input(connection))
        take_message(connection, &input);
    buffer_append(&connection->unread, input.data, input.size);
}

static void on_input_end(struct connection *connection)
{
    connection->input_ended = true;
    if (connection->upload && connection->reader.payload_left) {
        struct error err;
        error_set(&err, ERROR_BAD_REQUEST, "the file ends %" PRIu64 " bytes early",
                  connection->reader.payload_left);
        connection_end_upload(connection, &err);
    }
    take_input(connection, text_bytes("\n")); /* the last line may lack it */
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    struct connection *connection = stream->data;
    if (size == UV_EOF)
        on_input_end(connection);
    else if (size < 0)
        connection_close_now(connection);
    else
        take_input(connection, (struct bytes){(const uint8_t *)buffer->base, (size_t)size});
    if (!connection->closed && (connection->reader.payload_left || connection->reader.line.size))
        sockets_acknowledge_now(connection->client.socket);
    connection_advance(connection);
}

static void choose_buffer(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer)
{
    const struct connection *connection = handle->data;
    sockets_lend_buffer(handle, suggested_size, buffer);
    if (connection->reader.payload_left < READ_SIZE)
        buffer->len = connection->authorized ? LINE_READ_SIZE : STRANGER_BYTES;
}

static void connection_advance(struct connection *connection)
{
    if (connection->unread.size && can_take_input(connection)) {
        struct buffer unread = connection->unread;
        connection->unread = (struct buffer){0};
        take_input(connection, buffer_view(&unread));
        buffer_release(&unread);
    }
    bool reading = can_take_input(connection) && !connection->input_ended;
    if (connection->closed)
        return;
    if (reading && !connection->reading)
        uv_read_start((uv_stream_t *)&connection->socket, choose_buffer, on_read);
    else if (!reading && connection->reading)
        uv_read_stop((uv_stream_t *)&connection->socket);
    connection->reading = reading;
    if (connection->upload)
        connection_start_deadline(connection);
    connection_close_if_finished(connection);
}

static void on_connection(uv_stream_t *listener, int status)
{
    struct tcp_door *door = (struct tcp_door *)listener;
    struct server *server = door->server;
    if (status < 0) {
        log_fault("cannot accept a connection: %s", uv_strerror(status));
        return;
    }
    struct connection *connection = memory_zeroed(1, sizeof *connection);
    connection->server = server;
    connection->advance = connection_advance;
    connection->socket.data = connection->deadline.data = connection;
    connection->holds = 2;
    connection->reader.longest_line = STRANGER_BYTES;
    server->connections++;
    LIST_INSERT_HEAD(&door->connections, connection, link);
    uv_timer_init(server->loop, &connection->deadline);
    int descriptor = sockets_accept(listener, &connection->socket);
    client_join(&connection->client, server->scheduler, &connection_client_calls, "tcp",
                descriptor);
    connection->arrival = (struct arrival){.server = server,
                                           .owner = server_identify_owner(server, descriptor),
                                           .sender = &connection->client,
                                           .changed = on_upload_change,
                                           .ousted = on_upload_ousted};

    struct error err;
    if (descriptor < 0) {
        connection_close_now(connection);
    } else if (!server_check_connections(server, server->connections, &err)) {
        connection_answer(connection, &err);
        connection->refusing = true;
    } else if (server->options.has_token) {
        connection_start_deadline(connection);
    } else {
        connection_authorize(connection);
    }
    connection_advance(connection);
}

bool tcp_open(struct server *server, const struct sockaddr_storage *address, struct error *err)
{
    struct tcp_door *door = server->tcp = memory_zeroed(1, sizeof *door);
    door->server = server;
    server->port = server->options.port;
    if (sockets_listen(server->loop, &door->listener, *address, &server->port, on_connection, err))
        return true;
    error_prefix(err, "--port");
    return false;
}

cJSON *tcp_describe_watchers(const struct tcp_door *door, uint64_t owner)
{
    cJSON *list = cJSON_CreateArray();
    const struct connection *connection;
    LIST_FOREACH (connection, &door->connections, link) {
        if (!connection->watch[0] || connection->arrival.owner != owner)
            continue;
        cJSON *watcher = cJSON_CreateObject();
        cJSON_AddStringToObject(watcher, "watch", connection->watch);
        if (connection->watch_fault)
            cJSON_AddStringToObject(watcher, "fault", connection->watch_fault);
        cJSON_AddItemToArray(list, watcher);
    }
    return list;
}

void tcp_stop_listening(struct tcp_door *door)
{
    uv_close((uv_handle_t *)&door->listener, NULL);
}

void tcp_close(struct tcp_door *door, bool at_once)
{
    for (struct connection *next, *each = LIST_FIRST(&door->connections); each; each = next) {
        next = LIST_NEXT(each, link);
        each->refusing = true;
        if (at_once)
            connection_close_now(each);
        else
            connection_advance(each);
    }
}

void tcp_destroy(struct tcp_door *door)
{
    free(door);
}
