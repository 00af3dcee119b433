#include "server/front/scheduler_clients.h"

#include "server/front/history.h"
#include "server/front/scheduler_jobs.h"
#include "server/front/scheduler_turns.h"
#include "server/front/scheduler_workers.h"
#include "server/front/sockets.h"

#include <inttypes.h>
#include <string.h>

void client_join(struct client *client, struct scheduler *scheduler,
                 const struct client_calls *calls, const char *door, int socket)
{
    *client = (struct client){.scheduler = scheduler,
                              .calls = calls,
                              .socket = socket,
                              .serial = ++scheduler->client_serial};
    char peer[PEER_NAME_SIZE];
    sockets_name_peer(socket, peer);
    snprintf(client->origin, sizeof client->origin, "%s %s", door, peer);
    TAILQ_INIT(&client->jobs);
    TAILQ_INSERT_TAIL(&scheduler->clients, client, link);
}

void client_leave(struct client *client)
{
    struct scheduler *scheduler = client->scheduler;
    struct error err;
    error_set(&err, ERROR_CANCELLED, "the client is gone");
    for (struct ticket *ticket = TAILQ_FIRST(&client->jobs), *next; ticket; ticket = next) {
        next = TAILQ_NEXT(ticket, client_link);
        ticket_end(ticket, NULL, &err);
    }
    scheduler->backlog -= client->backlog;
    TAILQ_REMOVE(&scheduler->clients, client, link);
    scheduler_dispatch(scheduler, NULL);
}

static bool admit(const struct client *client, size_t job_bytes, struct error *err)
{
    const struct scheduler *scheduler = client->scheduler;
    const struct limits *limits = &scheduler->server->options.limits;
    if (job_bytes > limits->job_bytes)
        return server_refuse_job_size(scheduler->server, err);
    if (scheduler->draining)
        return scheduler_refuse_while_draining(err);
    if (client->job_count >= limits->client_jobs)
        return FAIL(err, ERROR_BUSY,
                    "this connection has %" PRIu64 " unfinished jobs (the limit client_jobs)",
                    limits->client_jobs);
    if (scheduler->job_count >= limits->queued_jobs)
        return FAIL(err, ERROR_BUSY, "the server has %" PRIu64 " jobs (the limit queued_jobs)",
                    limits->queued_jobs);
    return scheduler_check_pool(scheduler->server, err);
}

bool client_submit(struct client *client, struct submission *submission, struct error *err)
{
    struct scheduler *scheduler = client->scheduler;
    bool admitted = admit(client, submission->text.size, err);
    struct ticket *ticket = ticket_create(scheduler->server, submission);
    ticket->serial = ++scheduler->job_serial;
    memcpy(ticket->origin, client->origin, sizeof ticket->origin);
    if (!admitted) {
        history_note_end(scheduler->server->history, ticket, err);
        ticket_destroy(scheduler->server, ticket);
        return false;
    }
    ticket->client = client;
    ticket->last_turn = ++scheduler->turn;
    TAILQ_INSERT_TAIL(&client->jobs, ticket, client_link);
    if (client->job_count++ == 0)
        TAILQ_INSERT_TAIL(&scheduler->turns, client, turn_link);
    scheduler->job_count++;
    scheduler_dispatch(scheduler, NULL);
    if (!ticket->worker)
        scheduler_start_check(scheduler, ticket);
    return true;
}

static bool has_id(const struct ticket *ticket, const char *id)
{
    const char *own = ticket->submission.id;
    return own && id ? strcmp(own, id) == 0 : own == id;
}

bool client_is_running(const struct client *client, const char *id)
{
    const struct ticket *ticket = id ? TAILQ_FIRST(&client->jobs) : NULL;
    while (ticket && !has_id(ticket, id))
        ticket = TAILQ_NEXT(ticket, client_link);
    return ticket;
}

void client_cancel(struct client *client, const char *id)
{
    for (struct ticket *ticket = TAILQ_FIRST(&client->jobs), *next; ticket; ticket = next) {
        next = TAILQ_NEXT(ticket, client_link);
        if (has_id(ticket, id) && ticket->outputs_sent && ticket->steps)
            ticket->cancelled = true;
        else if (has_id(ticket, id))
            ticket_cancel(ticket);
    }
    scheduler_dispatch(client->scheduler, NULL);
}

void client_backlog_add(struct client *client, size_t bytes)
{
    if (!client->backlog)
        client->backlog_since_ms = uv_now(client->scheduler->server->loop);
    client->backlog += bytes;
    client->scheduler->backlog += bytes;
}

void client_backlog_remove(struct client *client, size_t bytes)
{
    bool was_backed_up = client_is_backed_up(client);
    client->backlog -= bytes;
    client->scheduler->backlog -= bytes;
    if (was_backed_up && !client_is_backed_up(client))
        scheduler_dispatch(client->scheduler, NULL);
}
