#include "server/front/tcp_connection.h"

#include "server/front/sockets.h"

#include <stdlib.h>

void connection_release_hold(struct connection *connection)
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
    connection_release_hold(handle->data);
}

void connection_drop_upload(struct connection *connection)
{
    upload_destroy(connection->upload);
    connection->upload = NULL;
    arrival_end(&connection->arrival);
}

void connection_close_now(struct connection *connection)
{
    if (connection->closed)
        return;
    connection->closed = true;
    connection->server->connections--;
    LIST_REMOVE(connection, link);
    free(connection->watch_fault);
    connection->watch_fault = NULL;
    connection_drop_upload(connection);
    uv_close((uv_handle_t *)&connection->socket, on_handle_closed);
    uv_close((uv_handle_t *)&connection->deadline, on_handle_closed);
}

void connection_close_if_finished(struct connection *connection)
{
    bool more_requests = !connection->refusing && (!connection->input_ended ||
                                                   connection->unread.size || connection->upload);
    if (more_requests || connection->parsing || connection->writes || connection->client.job_count)
        return;
    int descriptor;
    if (!connection->input_ended && !uv_fileno((uv_handle_t *)&connection->socket, &descriptor))
        sockets_linger(connection->server->loop, descriptor);
    connection_close_now(connection);
}
