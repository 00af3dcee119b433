#include "server/front/tcp_replies.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct reply {
    uv_write_t write;
    char *text;
    struct packet *output; /* or NULL */
    size_t size;
};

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
        connection_close_now(connection);
    if (connection->closed)
        return;
    client_backlog_remove(&connection->client, size);
    connection->advance(connection);
}

void connection_send_text(struct connection *connection, char *text, struct packet *output)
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
        connection_close_now(connection);
        return;
    }
    connection->writes++;
    if (!output)
        connection->reply_bytes += reply->size;
    client_backlog_add(&connection->client, reply->size);
}

void connection_send_reply(struct connection *connection, cJSON *reply)
{
    connection_send_text(connection, reply_finish(reply), NULL);
}

void connection_answer(struct connection *connection, const struct error *err)
{
    const char *id = connection->request.id;
    connection_send_reply(connection, err ? reply_create_error(id, err) : reply_create("done", id));
}

static void on_job_output(struct client *client, const char *id, struct packet *packet)
{
    struct bytes header = packet_part(packet, OUTPUT_HEADER);
    char *line = memory_printf("{\"type\":\"frame\",\"id\":%s,%.*s\n", id ? id : "null",
                               (int)header.size - 1, (const char *)header.data + 1);
    connection_send_text(CONTAINER_OF(client, struct connection, client), line, packet);
}

static void on_job_end(struct client *client, cJSON *reply, const struct error *err)
{
    (void)err;
    connection_send_reply(CONTAINER_OF(client, struct connection, client), reply);
}

static void on_drop(struct client *client)
{
    connection_close_now(CONTAINER_OF(client, struct connection, client));
}

const struct client_calls connection_client_calls = {on_job_output, on_job_end, on_drop};
