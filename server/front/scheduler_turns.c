#include "server/front/scheduler_turns.h"

#include "server/front/scheduler_jobs.h"
#include "server/front/sockets.h"

enum {
    INTERLEAVED_JOBS = 4, /* of one client, for each worker */
    OPEN_JOBS = 16,       /* at a worker; beyond that, paused ones are closed */
    BACKED_UP_BYTES = 4 << 20,
    RUN_AHEAD_BYTES = 12 << 20,
};

bool client_is_backed_up(const struct client *client)
{
    return client->backlog >= BACKED_UP_BYTES;
}

bool client_has_stalled(const struct client *client, uint64_t for_ms)
{
    uint64_t now_ms = uv_now(client->scheduler->server->loop);
    return client_is_backed_up(client) && now_ms - client->backlog_since_ms > for_ms &&
           sockets_ms_since_sending(client->socket) > for_ms;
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

/* A small frame takes a GPU far less time than its step takes to come back, so a job that has its
 * worker to itself gets more of them in flight. */
static bool may_run_ahead(const struct ticket *ticket)
{
    const struct scheduler *scheduler = ticket->client->scheduler;
    return !ticket->worker->device.tuned_for_cpu && ticket->worker->steps < MOST_STEPS &&
           (ticket->steps + 1) * ticket->frame_bytes <= RUN_AHEAD_BYTES &&
           ticket->worker->steps == ticket->steps &&
           scheduler->job_count <= pool_ready_count(scheduler->server->pool);
}

static bool wants_step(const struct ticket *ticket)
{
    return ticket->next_frame < ticket->frame_count &&
           ((ticket->steps < ticket->window && has_room(ticket->worker, ticket->client)) ||
            may_run_ahead(ticket));
}

/* An open job holds its assets, so those of stalled readers must not pile up. */
static void close_a_paused_job(struct scheduler *scheduler, struct desk *desk)
{
    struct ticket *ticket;
    TAILQ_FOREACH (ticket, &desk->open, worker_link) {
        if (!ticket->steps && client_is_backed_up(ticket->client)) {
            ticket_send_close(ticket);
            ticket_unbind(scheduler, ticket);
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
    ticket_send(ticket->worker, kind, ticket);
    ticket->next_frame++;
    ticket->steps++;
    ticket->client->steps++;
    ticket->last_turn = ++scheduler->turn;
}

static bool take_turn(struct client *client, struct worker *advanced)
{
    struct scheduler *scheduler = client->scheduler;
    if (client_is_backed_up(client))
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

bool scheduler_refuse_while_draining(struct error *err)
{
    return FAIL(err, ERROR_BUSY, "the server is shutting down");
}

static void continue_draining(struct scheduler *scheduler)
{
    struct error err;
    scheduler_refuse_while_draining(&err);
    scheduler_fail_jobs_at_rest(scheduler, &err);
    void (*on_idle)(struct server *) = scheduler->on_idle;
    if (on_idle && !scheduler->job_count) {
        scheduler->on_idle = NULL;
        on_idle(scheduler->server);
    }
}

void client_move_to_last_turn(struct client *client)
{
    TAILQ_REMOVE(&client->scheduler->turns, client, turn_link);
    TAILQ_INSERT_TAIL(&client->scheduler->turns, client, turn_link);
}

void scheduler_dispatch(struct scheduler *scheduler, struct worker *advanced)
{
    if (scheduler->draining) {
        continue_draining(scheduler);
        return;
    }
    for (struct client *client = TAILQ_FIRST(&scheduler->turns), *next; client; client = next) {
        next = TAILQ_NEXT(client, turn_link);
        if (take_turn(client, advanced)) {
            client_move_to_last_turn(client);
            next = next ? next : client;
        }
    }
}

void scheduler_start_check(struct scheduler *scheduler, struct ticket *ticket)
{
    struct pool *pool = scheduler->server->pool;
    for (unsigned i = 0; i < pool_size(pool) && !ticket->checker; i++) {
        struct worker *worker = pool_worker(pool, (ticket->serial + i) % pool_size(pool));
        if (worker->state == WORKER_READY) {
            ticket->checker = worker;
            TAILQ_INSERT_TAIL(&desk_of(scheduler, worker)->checking, ticket, checker_link);
            ticket_send(worker, PACKET_CHECK, ticket);
        }
    }
}
