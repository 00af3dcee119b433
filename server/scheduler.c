#include "server/scheduler.h"

#include "protocol/memory.h"
#include "server/history.h"
#include "server/sockets.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    PIPELINE_STEPS = 4,        /* keep a worker drawing while frames are encoded and sent */
    PIPELINE_BYTES = 64 << 20, /* of one job's pixels in flight, so fewer steps if they are large */
    MOST_STEPS = 16,           /* at a worker, with the first steps of other clients */
    INTERLEAVED_JOBS = 4,      /* of one client, for each worker */
    OPEN_JOBS = 16,            /* at a worker; beyond that, paused ones are closed */
    BACKED_UP_BYTES = 4 << 20,
    STALLED_MS = 2000,
    MOST_RESTARTS = 4, /* that a job survives without finishing a frame */
};

TAILQ_HEAD(ticket_list, ticket);

/* A ticket stays on these lists, and so alive, while the worker may still read its text or its
 * uploads: a descriptor that was closed and reused would show it another file. */
struct desk {
    struct ticket_list open, checking;
    unsigned open_count;
};

struct scheduler {
    struct server *server;
    TAILQ_HEAD(, client) clients, turns; /* all, and those with jobs in the order of their turns */
    struct desk desks[MOST_WORKERS];
    uint64_t job_serial, client_serial, turn, job_count, backlog;
    bool draining;
    void (*on_idle)(struct server *server);
};

static struct desk *desk_of(struct scheduler *scheduler, const struct worker *worker)
{
    return &scheduler->desks[worker->index];
}

/* A job's life */

static void send_job(struct worker *worker, enum packet_kind kind, const struct ticket *ticket)
{
    const struct submission *submission = &ticket->submission;
    struct packet_header header = {.kind = kind,
                                   .job_kind = submission->kind,
                                   .job = ticket->serial,
                                   .client = ticket->client->serial,
                                   .frame = ticket->next_frame};
    struct bytes parts[PACKET_PARTS] = {
        [JOB_UPLOADS] = {(const uint8_t *)ticket->uploads,
                         ticket->upload_count * sizeof *ticket->uploads},
        [JOB_TEXT] = submission->text,
        [JOB_ATTACHMENTS] = text_bytes(submission->attachments),
    };
    worker_send(worker, header, kind == PACKET_STEP ? NULL : parts);
}

static void send_close(const struct ticket *ticket)
{
    worker_send(ticket->worker, (struct packet_header){.kind = PACKET_CLOSE, .job = ticket->serial},
                NULL);
}

/* Takes the job away from its worker. It will go on from its first unfinished frame. */
static void unbind(struct scheduler *scheduler, struct ticket *ticket)
{
    struct desk *desk = desk_of(scheduler, ticket->worker);
    TAILQ_REMOVE(&desk->open, ticket, worker_link);
    desk->open_count--;
    if (ticket->client)
        ticket->client->steps -= ticket->steps;
    ticket->worker = NULL;
    ticket->steps = ticket->outputs_received = 0;
    ticket->next_frame = ticket->frames_done;
}

static void destroy_if_unused(struct scheduler *scheduler, struct ticket *ticket)
{
    if (ticket->client)
        return;
    if (ticket->worker && !ticket->steps)
        unbind(scheduler, ticket);
    if (!ticket->worker && !ticket->checker)
        ticket_destroy(scheduler->server, ticket);
}

/* Sends the last reply, unless it is NULL. The ticket may be gone afterwards. */
static void end_job(struct ticket *ticket, cJSON *reply, const struct error *err)
{
    struct client *client = ticket->client;
    struct scheduler *scheduler = client->scheduler;
    TAILQ_REMOVE(&client->jobs, ticket, client_link);
    if (--client->job_count == 0)
        TAILQ_REMOVE(&scheduler->turns, client, turn_link);
    client->steps -= ticket->steps;
    ticket->client = NULL;
    scheduler->job_count--;
    if (reply)
        client->calls->end(client, reply, err);
    if (ticket->worker)
        send_close(ticket);
    history_note_end(scheduler->server->history, ticket, err);
    destroy_if_unused(scheduler, ticket);
}

static void fail_job(struct ticket *ticket, const struct error *err)
{
    end_job(ticket, reply_create_error(ticket->submission.id, err), err);
}

static void cancel_job(struct ticket *ticket)
{
    struct error err;
    error_set(&err, ERROR_CANCELLED, "the job was cancelled");
    fail_job(ticket, &err);
}

static void fail_jobs_at_rest(struct scheduler *scheduler, const struct error *err)
{
    for (struct client *client = TAILQ_FIRST(&scheduler->turns), *after; client; client = after) {
        after = TAILQ_NEXT(client, turn_link);
        for (struct ticket *ticket = TAILQ_FIRST(&client->jobs), *next; ticket; ticket = next) {
            next = TAILQ_NEXT(ticket, client_link);
            if (!ticket->steps)
                fail_job(ticket, err);
        }
    }
}

/* Whose turn it is */

static bool is_backed_up(const struct client *client)
{
    return client->backlog >= BACKED_UP_BYTES;
}

/* A client with nothing in flight may go past the others' frames. */
static bool has_room(const struct worker *worker, const struct client *client)
{
    return worker->steps < (client->steps ? PIPELINE_STEPS : MOST_STEPS);
}

static bool is_opening_a_job(struct scheduler *scheduler, const struct worker *worker)
{
    const struct ticket *newest = TAILQ_LAST(&desk_of(scheduler, worker)->open, ticket_list);
    return newest && newest->steps && newest->frame_count <= 1;
}

/* The first idle worker, whose caches are the warmest. A busy one may stay busy for a minute, so
 * unless it is the only one, it gets a new job only when it has just `advanced` by a frame. */
static struct worker *place_new_job(struct scheduler *scheduler, const struct client *client,
                                    struct worker *advanced)
{
    struct pool *pool = scheduler->server->pool;
    for (unsigned i = 0; i < pool_size(pool); i++) {
        struct worker *worker = pool_worker(pool, i);
        bool suits = pool_size(pool) == 1 ? has_room(worker, client) : worker->steps == 0;
        if (worker->state == WORKER_READY && suits)
            return worker;
    }
    bool suits = advanced && has_room(advanced, client) && !is_opening_a_job(scheduler, advanced);
    return suits ? advanced : NULL;
}

static bool wants_step(const struct ticket *ticket)
{
    return ticket->next_frame < ticket->frame_count && ticket->steps < ticket->window &&
           has_room(ticket->worker, ticket->client);
}

/* An open job holds its assets, so those of stalled readers must not pile up. */
static void close_a_paused_job(struct scheduler *scheduler, struct desk *desk)
{
    struct ticket *ticket;
    TAILQ_FOREACH (ticket, &desk->open, worker_link) {
        if (!ticket->steps && is_backed_up(ticket->client)) {
            send_close(ticket);
            unbind(scheduler, ticket);
            return;
        }
    }
}

static void send_step(struct scheduler *scheduler, struct ticket *ticket, struct worker *new_worker)
{
    enum packet_kind kind = ticket->worker ? PACKET_STEP : PACKET_OPEN;
    if (!ticket->worker) {
        struct desk *desk = desk_of(scheduler, new_worker);
        if (desk->open_count >= OPEN_JOBS)
            close_a_paused_job(scheduler, desk);
        TAILQ_INSERT_TAIL(&desk->open, ticket, worker_link);
        desk->open_count++;
        ticket->worker = new_worker;
    }
    if (!ticket->dispatched_ns)
        ticket->dispatched_ns = uv_hrtime();
    send_job(ticket->worker, kind, ticket);
    ticket->next_frame++;
    ticket->steps++;
    ticket->client->steps++;
    ticket->last_turn = ++scheduler->turn;
}

static bool take_turn(struct client *client, struct worker *advanced)
{
    struct scheduler *scheduler = client->scheduler;
    if (is_backed_up(client))
        return false;
    struct worker *new_worker = place_new_job(scheduler, client, advanced);
    unsigned candidates = INTERLEAVED_JOBS * pool_size(scheduler->server->pool);
    struct ticket *ticket, *chosen = NULL;
    TAILQ_FOREACH (ticket, &client->jobs, client_link) {
        if (candidates-- == 0)
            break;
        bool can_go = ticket->worker ? wants_step(ticket) : new_worker != NULL;
        if (can_go && (!chosen || ticket->last_turn < chosen->last_turn))
            chosen = ticket;
    }
    if (chosen)
        send_step(scheduler, chosen, new_worker);
    return chosen;
}

static bool refuse_while_draining(struct error *err)
{
    return FAIL(err, ERROR_BUSY, "the server is shutting down");
}

static void continue_draining(struct scheduler *scheduler)
{
    struct error err;
    refuse_while_draining(&err);
    fail_jobs_at_rest(scheduler, &err);
    void (*on_idle)(struct server *) = scheduler->on_idle;
    if (on_idle && !scheduler->job_count) {
        scheduler->on_idle = NULL;
        on_idle(scheduler->server);
    }
}

static void dispatch(struct scheduler *scheduler, struct worker *advanced)
{
    if (scheduler->draining) {
        continue_draining(scheduler);
        return;
    }
    for (struct client *client = TAILQ_FIRST(&scheduler->turns), *next; client; client = next) {
        next = TAILQ_NEXT(client, turn_link);
        if (take_turn(client, advanced)) {
            TAILQ_REMOVE(&scheduler->turns, client, turn_link);
            TAILQ_INSERT_TAIL(&scheduler->turns, client, turn_link);
            next = next ? next : client;
        }
    }
}

/* A worker parses on a thread of its own, so a bad job is refused without waiting for its turn. */
static void start_check(struct scheduler *scheduler, struct ticket *ticket)
{
    struct pool *pool = scheduler->server->pool;
    for (unsigned i = 0; i < pool_size(pool) && !ticket->checker; i++) {
        struct worker *worker = pool_worker(pool, (ticket->serial + i) % pool_size(pool));
        if (worker->state == WORKER_READY) {
            ticket->checker = worker;
            TAILQ_INSERT_TAIL(&desk_of(scheduler, worker)->checking, ticket, checker_link);
            send_job(worker, PACKET_CHECK, ticket);
        }
    }
}

/* What the workers say */

static void drop_stalled_readers(struct scheduler *scheduler)
{
    uint64_t left = scheduler->backlog, now_ms = uv_now(scheduler->server->loop);
    struct client *client;
    TAILQ_FOREACH (client, &scheduler->clients, link) {
        if (left <= scheduler->server->options.limits.output_bytes)
            return;
        if (is_backed_up(client) && now_ms - client->backlog_since_ms > STALLED_MS &&
            sockets_ms_since_sending(client->socket) > STALLED_MS) {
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
    end_job(ticket, reply, err);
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
        destroy_if_unused(scheduler, ticket);
}

static void on_opened(struct ticket *ticket, const struct packet_header *header)
{
    uint64_t fitting = PIPELINE_BYTES / (header->frame_bytes + 1);
    ticket->window = fitting < 1 ? 1 : fitting > PIPELINE_STEPS ? PIPELINE_STEPS : fitting;
    ticket->frame_count = header->frame_count;
    ticket->is_json = true;
    history_note_start(ticket->client->scheduler->server->history, ticket);
}

static void on_step_end(struct scheduler *scheduler, struct ticket *ticket,
                        const struct packet *packet)
{
    ticket->steps--;
    if (!ticket->client) {
        destroy_if_unused(scheduler, ticket);
        return;
    }
    ticket->client->steps--;
    ticket->outputs_sent = ticket->outputs_received = ticket->restarts = 0;
    ticket->is_json = true;
    ticket_add_frame(ticket, packet);
    if (ticket->cancelled)
        cancel_job(ticket);
    else if (ticket->frames_done >= packet->header.frame_count)
        end_job(ticket, ticket_create_done(ticket, packet), NULL);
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
    if (kind == PACKET_OUTPUT && wanted && ticket->outputs_received++ == ticket->outputs_sent) {
        ticket->outputs_sent++;
        ticket->client->calls->output(ticket->client, ticket->submission.id, packet);
        drop_stalled_readers(scheduler);
        return;
    }
    if (kind == PACKET_CHECKED && !TAILQ_EMPTY(&desk->checking))
        finish_check(scheduler, desk, packet);
    else if (kind == PACKET_FAILED && wanted && packet_error(packet, &err))
        on_failure(ticket, packet, &err);
    else if (kind == PACKET_OPENED && wanted)
        on_opened(ticket, &packet->header);
    else if (kind == PACKET_STEP_END && ticket && ticket->steps)
        on_step_end(scheduler, ticket, packet);
    free(packet);
    dispatch(scheduler, kind == PACKET_STEP_END ? worker : NULL);
}

void scheduler_on_ready(struct server *server)
{
    dispatch(server->scheduler, NULL);
}

static bool check_pool(const struct server *server, struct error *err)
{
    return !pool_is_broken(server->pool) ||
           FAIL(err, ERROR_WORKER_FAILED, "no worker can be started; see the server's log");
}

static void clear_desk(struct scheduler *scheduler, struct desk *desk, uint64_t culprit,
                       const struct error *err)
{
    while (!TAILQ_EMPTY(&desk->checking))
        finish_check(scheduler, desk, NULL);
    struct error repeated;
    error_set(&repeated, ERROR_WORKER_FAILED, "the job lost its worker %d times in a row",
              MOST_RESTARTS + 1);
    for (struct ticket *ticket = TAILQ_FIRST(&desk->open), *next; ticket; ticket = next) {
        next = TAILQ_NEXT(ticket, worker_link);
        ticket->restarts += ticket->steps > 0;
        unbind(scheduler, ticket);
        if (!ticket->client)
            destroy_if_unused(scheduler, ticket);
        else if (ticket->cancelled)
            cancel_job(ticket);
        else if (ticket->serial == culprit)
            fail_job(ticket, err);
        else if (ticket->restarts > MOST_RESTARTS)
            fail_job(ticket, &repeated);
    }
}

void scheduler_on_lost(struct server *server, struct worker *worker, uint64_t culprit,
                       const struct error *err)
{
    struct scheduler *scheduler = server->scheduler;
    clear_desk(scheduler, desk_of(scheduler, worker), culprit, err);
    struct error broken;
    if (!check_pool(server, &broken))
        fail_jobs_at_rest(scheduler, &broken);
    dispatch(scheduler, NULL);
}

/* What the doors say */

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
        end_job(ticket, NULL, &err);
    }
    scheduler->backlog -= client->backlog;
    TAILQ_REMOVE(&scheduler->clients, client, link);
    dispatch(scheduler, NULL);
}

static bool admit(const struct client *client, size_t job_bytes, struct error *err)
{
    const struct scheduler *scheduler = client->scheduler;
    const struct limits *limits = &scheduler->server->options.limits;
    if (job_bytes > limits->job_bytes)
        return server_refuse_job_size(scheduler->server, err);
    if (scheduler->draining)
        return refuse_while_draining(err);
    if (client->job_count >= limits->client_jobs)
        return FAIL(err, ERROR_BUSY,
                    "this connection has %" PRIu64 " unfinished jobs (the limit client_jobs)",
                    limits->client_jobs);
    if (scheduler->job_count >= limits->queued_jobs)
        return FAIL(err, ERROR_BUSY, "the server has %" PRIu64 " jobs (the limit queued_jobs)",
                    limits->queued_jobs);
    return check_pool(scheduler->server, err);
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
    dispatch(scheduler, NULL);
    if (!ticket->worker)
        start_check(scheduler, ticket);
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
            cancel_job(ticket);
    }
    dispatch(client->scheduler, NULL);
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
    bool was_backed_up = is_backed_up(client);
    client->backlog -= bytes;
    client->scheduler->backlog -= bytes;
    if (was_backed_up && !is_backed_up(client))
        dispatch(client->scheduler, NULL);
}

struct scheduler *scheduler_create(struct server *server)
{
    struct scheduler *scheduler = memory_zeroed(1, sizeof *scheduler);
    scheduler->server = server;
    TAILQ_INIT(&scheduler->clients);
    TAILQ_INIT(&scheduler->turns);
    for (int i = 0; i < MOST_WORKERS; i++) {
        TAILQ_INIT(&scheduler->desks[i].open);
        TAILQ_INIT(&scheduler->desks[i].checking);
    }
    return scheduler;
}

void scheduler_destroy(struct scheduler *scheduler)
{
    for (int i = 0; i < MOST_WORKERS; i++)
        clear_desk(scheduler, &scheduler->desks[i], 0, NULL);
    free(scheduler);
}

void scheduler_drain(struct scheduler *scheduler, void (*on_idle)(struct server *server))
{
    scheduler->draining = true;
    scheduler->on_idle = on_idle;
    continue_draining(scheduler);
}

struct queue_counts scheduler_counts(const struct scheduler *scheduler)
{
    uint64_t running = 0;
    const struct ticket *ticket;
    for (unsigned i = 0; i < pool_size(scheduler->server->pool); i++)
        TAILQ_FOREACH (ticket, &scheduler->desks[i].open, worker_link)
            running += ticket->client != NULL;
    return (struct queue_counts){scheduler->job_count - running, running, scheduler->backlog};
}
