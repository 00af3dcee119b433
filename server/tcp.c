#include "server/tcp.h"

#include "protocol/memory.h"
#include "server/log.h"
#include "server/scheduler.h"
#include "server/sockets.h"
#include "server/status.h"
#include "server/store.h"
#include "server/upload.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    ENVELOPE_BYTES = 16384,         /* what a line may have beyond its job */
    STRANGER_BYTES = 4096,          /* of input, and of replies, before the token is given */
    LINE_READ_SIZE = 65536,         /* so that one client's burst of requests is a short turn */
    LARGE_LINE_BYTES = 256 * 1024,  /* is parsed off the loop */
    UNREAD_REPLY_BYTES = 256 * 1024 /* other than frames; beyond it, requests are left unread */
};

struct tcp_door {
    uv_tcp_t listener;
    struct server *server;
    LIST_HEAD(, connection) connections;
};

struct connection {
    uv_tcp_t socket;
    uv_timer_t deadline; /* for the token, a line that holds memory, and an upload's next bytes */
    int holds;           /* handles and work that must end before it is freed */
    struct server *server;
    struct client client;
    LIST_ENTRY(connection) link;
    bool authorized, reading, closed;
    bool input_ended; /* the client has closed its sending side */
    bool refusing;    /* we take no more requests, and close after the last reply */

    struct message_reader reader;
    size_t claimed_input;
    struct buffer unread; /* received, while the request before it is not finished */

    /* The request at hand */
    uv_work_t parse_work;
    bool parsing, request_valid;
    struct request request;
    struct error request_error;
    struct upload *upload;
    struct arrival arrival; /* also says who the client is */

    size_t writes, reply_bytes;
};

struct reply {
    uv_write_t write;
    char *text;
    struct packet *output; /* or NULL */
    size_t size;
};

static void advance(struct connection *connection);

/* Closing */

static void release_hold(struct connection *connection)
{
    if (--connection->holds)
        return;
    client_leave(&connection->client);
    server_return_input(connection->server, &connection->claimed_input);
    request_release(&connection->request);
    buffer_release(&connection->reader.line);
    buffer_release(&connection->unread);
    free(connection);
}

static void on_handle_closed(uv_handle_t *handle)
{
    release_hold(handle->data);
}

static void drop_upload(struct connection *connection)
{
    upload_destroy(connection->upload);
    connection->upload = NULL;
    arrival_end(&connection->arrival);
}

static void close_now(struct connection *connection)
{
    if (connection->closed)
        return;
    connection->closed = true;
    connection->server->connections--;
    LIST_REMOVE(connection, link);
    drop_upload(connection);
    uv_close((uv_handle_t *)&connection->socket, on_handle_closed);
    uv_close((uv_handle_t *)&connection->deadline, on_handle_closed);
}

static void close_if_finished(struct connection *connection)
{
    bool more_requests = !connection->refusing && (!connection->input_ended ||
                                                   connection->unread.size || connection->upload);
    if (more_requests || connection->parsing || connection->writes || connection->client.job_count)
        return;
    int descriptor;
    if (!connection->input_ended && !uv_fileno((uv_handle_t *)&connection->socket, &descriptor))
        sockets_linger(connection->server->loop, descriptor);
    close_now(connection);
}

/* Writing */

static void free_reply(struct reply *reply)
{
    free(reply->text);
    free(reply->output);
    free(reply);
}

static void on_written(uv_write_t *write, int status)
{
    struct reply *reply = CONTAINER_OF(write, struct reply, write);
    struct connection *connection = write->handle->data;
    size_t size = reply->size;
    connection->writes--;
    if (!reply->output)
        connection->reply_bytes -= size;
    free_reply(reply);
    if (status < 0)
        close_now(connection);
    if (connection->closed)
        return;
    client_backlog_remove(&connection->client, size);
    advance(connection);
}

/* Sends `text` and then the output, if there is one, and frees both. */
static void send_text(struct connection *connection, char *text, struct packet *output)
{
    struct reply *reply = memory_zeroed(1, sizeof *reply);
    *reply = (struct reply){.text = text, .output = output, .size = strlen(text)};
    uv_buf_t buffers[2] = {{text, reply->size}};
    if (output) {
        struct bytes file = packet_part(output, OUTPUT_FILE);
        buffers[1] = (uv_buf_t){(char *)file.data, file.size};
        reply->size += file.size;
    }
    uv_stream_t *stream = (uv_stream_t *)&connection->socket;
    if (connection->closed ||
        uv_write(&reply->write, stream, buffers, output ? 2 : 1, on_written)) {
        free_reply(reply);
        close_now(connection);
        return;
    }
    connection->writes++;
    if (!output)
        connection->reply_bytes += reply->size;
    client_backlog_add(&connection->client, reply->size);
}

static void send_reply(struct connection *connection, cJSON *reply)
{
    send_text(connection, reply_finish(reply), NULL);
}

/* Answers the request at hand: `err`, or `done` if it is NULL. */
static void answer(struct connection *connection, const struct error *err)
{
    const char *id = connection->request.id;
    send_reply(connection, err ? reply_create_error(id, err) : reply_create("done", id));
}

static void on_job_output(struct client *client, const char *id, struct packet *packet)
{
    struct bytes header = packet_part(packet, OUTPUT_HEADER);
    char *line = memory_printf("{\"type\":\"frame\",\"id\":%s,%.*s\n", id ? id : "null",
                               (int)header.size - 1, (const char *)header.data + 1);
    send_text(CONTAINER_OF(client, struct connection, client), line, packet);
}

static void on_job_end(struct client *client, cJSON *reply, const struct error *err)
{
    (void)err;
    send_reply(CONTAINER_OF(client, struct connection, client), reply);
}

static void on_drop(struct client *client)
{
    close_now(CONTAINER_OF(client, struct connection, client));
}

/* Requests */

static void on_upload_change(struct arrival *arrival)
{
    struct connection *connection = CONTAINER_OF(arrival, struct connection, arrival);
    uv_timer_stop(&connection->deadline); /* an upload may be slow, but not silent */
    advance(connection);
}

/* Whatever is left of its bytes will be skipped. */
static void end_upload(struct connection *connection, const struct error *err)
{
    drop_upload(connection);
    uv_timer_stop(&connection->deadline);
    answer(connection, err);
}

static void on_upload_ousted(struct arrival *arrival, const struct error *err)
{
    end_upload(CONTAINER_OF(arrival, struct connection, arrival), err);
}

static void authorize(struct connection *connection)
{
    connection->authorized = true;
    connection->reader.longest_line = connection->server->options.limits.job_bytes + ENVELOPE_BYTES;
}

static bool refuse_stranger(struct error *err)
{
    return FAIL(err, ERROR_UNAUTHORIZED,
                "this server needs its token first: {\"op\":\"auth\",\"token\":\"...\"}");
}

static bool submit(struct connection *connection, struct error *err)
{
    const struct request *request = &connection->request;
    struct submission submission = {
        .kind = JOB_IN_REQUEST,
        .owner = connection->arrival.owner,
        .id = request->id ? memory_printf("%s", request->id) : NULL,
        .storage = connection->reader.line,
        .text = request->job,
        .claimed_input = connection->claimed_input,
    };
    memcpy(submission.watch, request->watch, sizeof submission.watch);
    connection->reader.line = (struct buffer){0};
    connection->claimed_input = 0;
    return client_submit(&connection->client, &submission, err);
}

static bool perform(struct connection *connection, struct error *err)
{
    struct server *server = connection->server;
    const struct request *request = &connection->request;
    if (!connection->authorized && request->op != OP_AUTH && request->op != OP_CANCEL)
        return refuse_stranger(err);
    if (request->op != OP_CANCEL && client_is_running(&connection->client, request->id))
        return FAIL(err, ERROR_BAD_REQUEST, "a job with this id is still running");
    switch (request->op) {
    case OP_RENDER:
        return submit(connection, err);
    case OP_PUT:
        if (!store_check_size(server->store, request->payload_bytes, err))
            return false;
        connection->upload = upload_create(&connection->arrival, request->sha256);
        break;
    case OP_CANCEL:
        client_cancel(&connection->client, request->id);
        break;
    case OP_STATUS:
        send_reply(connection, status_describe(server, request->id));
        break;
    case OP_AUTH:
        if (!server_accepts_token(server, request->token))
            return FAIL(err, ERROR_UNAUTHORIZED, "the token is wrong");
        authorize(connection);
        answer(connection, NULL);
        break;
    }
    return true;
}

static void forget_line(struct connection *connection)
{
    buffer_release(&connection->reader.line);
    server_return_input(connection->server, &connection->claimed_input);
    if (connection->authorized)
        uv_timer_stop(&connection->deadline);
}

static void parse_line(uv_work_t *work)
{
    struct connection *connection = CONTAINER_OF(work, struct connection, parse_work);
    request_release(&connection->request);
    connection->request_valid = request_parse(
        &connection->request, buffer_view(&connection->reader.line), &connection->request_error);
}

static void handle_request(struct connection *connection)
{
    struct error *err = &connection->request_error;
    if (!connection->request_valid || !perform(connection, err))
        answer(connection, err);
    connection->reader.payload_left = connection->request.payload_bytes;
    connection->refusing |= connection->request.framing_lost;
    forget_line(connection);
}

static void on_line_parsed(uv_work_t *work, int status)
{
    (void)status;
    struct connection *connection = CONTAINER_OF(work, struct connection, parse_work);
    connection->parsing = false;
    if (!connection->closed) {
        handle_request(connection);
        advance(connection);
    }
    release_hold(connection);
}

/* A web page can send HTTP to any port, with our requests in its body: none of it may run. */
static bool turn_away_http(struct connection *connection)
{
    if (!message_is_http(buffer_view(&connection->reader.line)))
        return false;
    struct error err;
    error_set(&err, ERROR_BAD_REQUEST, "this port speaks deferd's TCP protocol; HTTP is on port %d",
              connection->server->http_port);
    send_text(connection, reply_print_as_http("400 Bad Request", &err), NULL);
    connection->refusing = true;
    forget_line(connection);
    return true;
}

/* Answers a line that is not going to be parsed, with the id if its start shows one. */
static void refuse_line(struct connection *connection, const struct error *err)
{
    if (turn_away_http(connection))
        return;
    if (connection->reader.line.size > ENVELOPE_BYTES)
        connection->reader.line.size = ENVELOPE_BYTES;
    parse_line(&connection->parse_work);
    answer(connection, err);
    connection->refusing |= connection->request.payload_bytes || connection->request.framing_lost;
    forget_line(connection);
}

/* A silent upload would keep its room in the store from everyone else. */
static void expire_upload(struct connection *connection)
{
    struct error err;
    if (upload_state(connection->upload, &err) == UPLOAD_BUSY)
        return; /* it waits for our disk */
    error_set(&err, ERROR_TIMEOUT,
              "no more of the file arrived for %" PRIu64 " s (the limit request_seconds)",
              connection->server->options.limits.request_seconds);
    end_upload(connection, &err);
}

static void on_deadline(uv_timer_t *deadline)
{
    struct connection *connection = deadline->data;
    if (connection->upload) {
        expire_upload(connection);
        return;
    }
    if (connection->parsing)
        return;
    struct error err;
    error_set(&err, connection->authorized ? ERROR_TIMEOUT : ERROR_UNAUTHORIZED,
              "the %s did not arrive in %" PRIu64 " s (the limit request_seconds)",
              connection->authorized ? "end of the line" : "token",
              connection->server->options.limits.request_seconds);
    refuse_line(connection, &err);
    connection->reader.skipping = true;
    connection->refusing |= !connection->authorized;
    if (!connection->authorized && uv_stream_get_write_queue_size((uv_stream_t *)connection))
        close_now(connection);
}

static void start_deadline(struct connection *connection)
{
    uint64_t seconds = connection->server->options.limits.request_seconds;
    if (!uv_is_active((uv_handle_t *)&connection->deadline))
        uv_timer_start(&connection->deadline, on_deadline, seconds * 1000, 0);
}

static void on_line(struct connection *connection)
{
    if (turn_away_http(connection))
        return;
    if (connection->reader.line.size < LARGE_LINE_BYTES) {
        parse_line(&connection->parse_work);
        handle_request(connection);
        return;
    }
    connection->parsing = true;
    connection->holds++;
    uv_queue_work(connection->server->loop, &connection->parse_work, parse_line, on_line_parsed);
}

/* Reading */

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
        end_upload(connection, state == UPLOAD_FAILED ? &err : NULL);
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
            refuse_stranger(&err);
        refuse_line(connection, &err);
    } else if (!server_claim_input(connection->server, &connection->claimed_input,
                                   reader->line.size, &err)) {
        reader->skipping = event == MESSAGE_INCOMPLETE;
        refuse_line(connection, &err);
    } else if (event == MESSAGE_LINE) {
        on_line(connection);
    } else if (!reader->line.size) {
        forget_line(connection);
    } else if (connection->claimed_input) {
        start_deadline(connection);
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
        end_upload(connection, &err);
    }
    take_input(connection, text_bytes("\n")); /* the last line may lack it */
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    struct connection *connection = stream->data;
    if (size == UV_EOF)
        on_input_end(connection);
    else if (size < 0)
        close_now(connection);
    else
        take_input(connection, (struct bytes){(const uint8_t *)buffer->base, (size_t)size});
    if (!connection->closed && (connection->reader.payload_left || connection->reader.line.size))
        sockets_acknowledge_now(connection->client.socket);
    advance(connection);
}

static void choose_buffer(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer)
{
    const struct connection *connection = handle->data;
    sockets_lend_buffer(handle, suggested_size, buffer);
    if (connection->reader.payload_left < READ_SIZE)
        buffer->len = connection->authorized ? LINE_READ_SIZE : STRANGER_BYTES;
}

/* Does whatever has become possible. */
static void advance(struct connection *connection)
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
        start_deadline(connection);
    close_if_finished(connection);
}

static void on_connection(uv_stream_t *listener, int status)
{
    static const struct client_calls calls = {on_job_output, on_job_end, on_drop};
    struct tcp_door *door = (struct tcp_door *)listener;
    struct server *server = door->server;
    if (status < 0) {
        log_fault("cannot accept a connection: %s", uv_strerror(status));
        return;
    }
    struct connection *connection = memory_zeroed(1, sizeof *connection);
    connection->server = server;
    connection->socket.data = connection->deadline.data = connection;
    connection->holds = 2;
    connection->reader.longest_line = STRANGER_BYTES;
    server->connections++;
    LIST_INSERT_HEAD(&door->connections, connection, link);
    uv_timer_init(server->loop, &connection->deadline);
    int descriptor = sockets_accept(listener, &connection->socket);
    client_join(&connection->client, server->scheduler, &calls, "tcp", descriptor);
    connection->arrival = (struct arrival){.server = server,
                                           .owner = server_identify_owner(server, descriptor),
                                           .changed = on_upload_change,
                                           .ousted = on_upload_ousted};

    struct error err;
    if (descriptor < 0) {
        close_now(connection);
    } else if (!server_check_connections(server, server->connections, &err)) {
        answer(connection, &err);
        connection->refusing = true;
    } else if (server->options.has_token) {
        start_deadline(connection);
    } else {
        authorize(connection);
    }
    advance(connection);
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
            close_now(each);
        else
            advance(each);
    }
}

void tcp_destroy(struct tcp_door *door)
{
    free(door);
}
