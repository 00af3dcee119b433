#include "server/front/tcp_requests.h"

#include "base/memory.h"
#include "server/front/status.h"
#include "server/front/store.h"
#include "server/front/tcp_replies.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    ENVELOPE_BYTES = 16384,        /* what a line may have beyond its job */
    LARGE_LINE_BYTES = 256 * 1024, /* is parsed off the loop */
};

void connection_end_upload(struct connection *connection, const struct error *err)
{
    connection_drop_upload(connection);
    uv_timer_stop(&connection->deadline);
    connection_answer(connection, err);
}

void connection_authorize(struct connection *connection)
{
    connection->authorized = true;
    connection->reader.longest_line = connection->server->options.limits.job_bytes + ENVELOPE_BYTES;
}

bool tcp_refuse_stranger(struct error *err)
{
    return FAIL(err, ERROR_UNAUTHORIZED,
                "this server needs its token first: {\"op\":\"auth\",\"token\":\"...\"}");
}

static bool submit(struct connection *connection, struct error *err)
{
    const struct request *request = &connection->request;
    struct submission submission = {
        .kind = JOB_IN_REQUEST,
        .question = request->question,
        .first_frame = request->first_frame,
        .owner = connection->arrival.owner,
        .id = request->id ? memory_printf("%s", request->id) : NULL,
        .storage = connection->reader.line,
        .text = request->job,
        .claimed_input = connection->claimed_input,
        .unlisted = request->op == OP_ASK,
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
        return tcp_refuse_stranger(err);
    if (request->op != OP_CANCEL && client_is_running(&connection->client, request->id))
        return FAIL(err, ERROR_BAD_REQUEST, "a job with this id is still running");
    switch (request->op) {
    case OP_RENDER:
    case OP_ASK:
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
        connection_send_reply(connection, status_describe(server, request->id));
        break;
    case OP_WATCH:
        memcpy(connection->watch, request->watch, sizeof connection->watch);
        free(connection->watch_fault);
        connection->watch_fault = request->fault ? memory_printf("%s", request->fault) : NULL;
        connection_answer(connection, NULL);
        break;
    case OP_AUTH:
        if (!server_accepts_token(server, request->token))
            return FAIL(err, ERROR_UNAUTHORIZED, "the token is wrong");
        connection_authorize(connection);
        connection_answer(connection, NULL);
        break;
    }
    return true;
}

void connection_forget_line(struct connection *connection)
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
        connection_answer(connection, err);
    connection->reader.payload_left = connection->request.payload_bytes;
    connection->refusing |= connection->request.framing_lost;
    connection_forget_line(connection);
}

static void on_line_parsed(uv_work_t *work, int status)
{
    (void)status;
    struct connection *connection = CONTAINER_OF(work, struct connection, parse_work);
    connection->parsing = false;
    if (!connection->closed) {
        handle_request(connection);
        connection->advance(connection);
    }
    connection_release_hold(connection);
}

/* A web page can send HTTP to any port, with our requests in its body: none of it may run. */
static bool turn_away_http(struct connection *connection)
{
    if (!message_is_http(buffer_view(&connection->reader.line)))
        return false;
    struct error err;
    error_set(&err, ERROR_BAD_REQUEST, "this port speaks deferd's TCP protocol; HTTP is on port %d",
              connection->server->http_port);
    connection_send_text(connection, reply_print_as_http("400 Bad Request", &err), NULL);
    connection->refusing = true;
    connection_forget_line(connection);
    return true;
}

void connection_refuse_line(struct connection *connection, const struct error *err)
{
    if (turn_away_http(connection))
        return;
    if (connection->reader.line.size > ENVELOPE_BYTES)
        connection->reader.line.size = ENVELOPE_BYTES;
    parse_line(&connection->parse_work);
    connection_answer(connection, err);
    connection->refusing |= connection->request.payload_bytes || connection->request.framing_lost;
    connection_forget_line(connection);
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
    connection_end_upload(connection, &err);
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
    connection_refuse_line(connection, &err);
    connection->reader.skipping = true;
    connection->refusing |= !connection->authorized;
    if (!connection->authorized && uv_stream_get_write_queue_size((uv_stream_t *)connection))
        connection_close_now(connection);
}

void connection_start_deadline(struct connection *connection)
{
    uint64_t seconds = connection->server->options.limits.request_seconds;
    if (!uv_is_active((uv_handle_t *)&connection->deadline))
        uv_timer_start(&connection->deadline, on_deadline, seconds * 1000, 0);
}

void connection_handle_line(struct connection *connection)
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
