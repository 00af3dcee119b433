#include "server/front/scheduler_workers.h"

#include "server/front/history.h"
#include "server/front/scheduler_jobs.h"
#include "server/front/scheduler_stacks.h"
#include "server/front/scheduler_turns.h"

#include <stdlib.h>

enum {
    PIPELINE_BYTES = 64 << 20, /* of one job's pixels in flight, so fewer steps if they are large */
    STALLED_MS = 2000,
    MOST_RESTARTS = 4, /* that a job may be suspected of without finishing a frame */
};

static void drop_stalled_readers(struct scheduler *scheduler)
{
    uint64_t left = scheduler->backlog;
    struct client *client;
    TAILQ_FOREACH (client, &scheduler->clients, link) {
        if (left <= scheduler->server->options.limits.output_bytes)
            return;
        if (client_has_stalled(client, STALLED_MS)) {
            left -= client->backlog;
            client->calls->drop(client);
        }
    }
}

static void on_failure(struct ticket *ticket, const struct packet *packet, const struct error *err)
{
    ticket->is_json = packet->header.is_json;
    cJSON *reply = reply_create_error(ticket->submission.id, err);
    struct bytes files = packet_part(packet, FAILURE_MISSING_FILES);
    if (files.size)
        cJSON_AddRawToObject(reply, "files", (const char *)files.data);
    ticket_end(ticket, reply, err);
}

static void finish_check(struct scheduler *scheduler, struct desk *desk, const struct packet *reply)
{
    struct ticket *ticket = TAILQ_FIRST(&desk->checking);
    TAILQ_REMOVE(&desk->checking, ticket, checker_link);
    ticket->checker = NULL;
    struct error err;
    if (ticket->client && reply && packet_error(reply, &err))
        on_failure(ticket, reply, &err);
    else
        ticket_destroy_if_unused(scheduler, ticket);
}

static void on_opened(struct ticket *ticket, const struct packet_header *header)
{
    uint64_t fitting = PIPELINE_BYTES / (header->frame_bytes + 1);
    ticket->window = fitting < 1 ? 1 : fitting > PIPELINE_STEPS ? PIPELINE_STEPS : fitting;
    ticket->frame_count = header->frame_count;
    ticket->frame_bytes = header->frame_bytes;
    ticket->is_json = true;
    history_note_start(ticket->client->scheduler->server->history, ticket);
}

static void on_step_end(struct scheduler *scheduler, struct ticket *ticket,
                        const struct packet *packet)
{
    ticket->steps--;
    if (!ticket->client) {
        ticket_destroy_if_unused(scheduler, ticket);
        return;
    }
    ticket->client->steps--;
    ticket->outputs_sent = ticket->outputs_received = ticket->restarts = 0;
    ticket->is_json = true;
    if (ticket->submission.question.kind != QUESTION_NONE) {
        ticket_end(ticket, ticket_create_answer(ticket, packet), NULL);
        return;
    }
    ticket_add_frame(ticket, packet);
    if (ticket->cancelled)
        ticket_cancel(ticket);
    else if (ticket->frames_done >= packet->header.frame_count)
        ticket_end(ticket, ticket_create_done(ticket, packet), NULL);
}

static struct ticket *find_open(struct desk *desk, uint64_t serial)
{
    struct ticket *ticket = TAILQ_FIRST(&desk->open);
    while (ticket && ticket->serial != serial)
        ticket = TAILQ_NEXT(ticket, worker_link);
    return ticket;
}

void scheduler_on_packet(struct server *server, struct worker *worker, struct packet *packet)
{
    struct scheduler *scheduler = server->scheduler;
    struct desk *desk = desk_of(scheduler, worker);
    enum packet_kind kind = packet->header.kind;
    struct ticket *ticket = find_open(desk, packet->header.job);
    bool wanted = ticket && ticket->client;
    struct error err;
    /* After a worker was lost, the next one repeats what had come of its last frame. */
    bool is_new = (kind == PACKET_OUTPUT || kind == PACKET_LAYER) && wanted &&
                  ticket->outputs_received++ == ticket->outputs_sent;
    if (is_new)
        ticket->outputs_sent++;
    if (is_new && kind == PACKET_OUTPUT) {
        ticket->client->calls->output(ticket->client, ticket->submission.id, packet);
        drop_stalled_readers(scheduler);
        return;
    }
    if (is_new) {
        scheduler_on_layer(scheduler, ticket, packet);
        drop_stalled_readers(scheduler);
    } else if (kind == PACKET_CHECKED && !TAILQ_EMPTY(&desk->checking)) {
        finish_check(scheduler, desk, packet);
    } else if (kind == PACKET_FAILED && wanted && packet_error(packet, &err)) {
        on_failure(ticket, packet, &err);
    } else if (kind == PACKET_OPENED && wanted) {
        on_opened(ticket, &packet->header);
    } else if (kind == PACKET_STEP_END && ticket && ticket->steps) {
        on_step_end(scheduler, ticket, packet);
    }
    free(packet);
    scheduler_dispatch(scheduler, kind == PACKET_STEP_END ? worker : NULL);
}

void scheduler_on_ready(struct server *server)
{
    scheduler_dispatch(server->scheduler, NULL);
}

bool scheduler_check_pool(const struct server *server, struct error *err)
{
    return !pool_is_broken(server->pool) ||
           FAIL(err, ERROR_WORKER_FAILED, "no worker can be started; see the server's log");
}

/* With no culprit, the suspects are the jobs that the worker had begun, or else all that it had
 * steps of. They run alone next time, which shows whose fault it was. */
static void note_suspects(struct desk *desk)
{
    bool any_begun = false;
    struct ticket *ticket;
    TAILQ_FOREACH (ticket, &desk->open, worker_link)
        any_begun |= worker_began_ns(ticket->worker, ticket->serial) != 0;
    TAILQ_FOREACH (ticket, &desk->open, worker_link)
        if (any_begun ? worker_began_ns(ticket->worker, ticket->serial) : ticket->steps)
            ticket->restarts++;
}

static void fail_culprit(struct ticket *ticket, uint64_t began_ns, const struct error *err)
{
    if (!ticket->waited_until_ns)
        ticket->waited_until_ns = began_ns;
    client_move_to_last_turn(
        ticket->client); /* or its next job would again go before all the others */
    ticket_fail(ticket, err);
}

void scheduler_clear_desk(struct scheduler *scheduler, struct desk *desk, uint64_t culprit,
                          const struct error *err)
{
    while (!TAILQ_EMPTY(&desk->checking))
        finish_check(scheduler, desk, NULL);
    struct error repeated;
    error_set(&repeated, ERROR_WORKER_FAILED, "the job lost its worker %d times in a row",
              MOST_RESTARTS + 1);
    for (struct ticket *ticket = TAILQ_FIRST(&desk->open), *next; ticket; ticket = next) {
        next = TAILQ_NEXT(ticket, worker_link);
        uint64_t began_ns = worker_began_ns(ticket->worker, ticket->serial);
        ticket_unbind(scheduler, ticket);
        if (!ticket->client)
            ticket_destroy_if_unused(scheduler, ticket);
        else if (ticket->cancelled)
            ticket_cancel(ticket);
        else if (ticket->serial == culprit)
            fail_culprit(ticket, began_ns, err);
        else if (ticket->restarts > MOST_RESTARTS)
            ticket_fail(ticket, &repeated);
    }
}

void scheduler_on_lost(struct server *server, struct worker *worker, uint64_t culprit,
                       const struct error *err)
{
    struct scheduler *scheduler = server->scheduler;
    if (!culprit)
        note_suspects(desk_of(scheduler, worker));
    scheduler_clear_desk(scheduler, desk_of(scheduler, worker), culprit, err);
    struct error broken;
    if (!scheduler_check_pool(server, &broken))
        scheduler_fail_jobs_at_rest(scheduler, &broken);
    scheduler_dispatch(scheduler, NULL);
}
