#include "server/front/scheduler.h"

#include "base/memory.h"
#include "server/front/scheduler_jobs.h"
#include "server/front/scheduler_turns.h"
#include "server/front/scheduler_workers.h"

#include <inttypes.h>
#include <stdlib.h>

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
        scheduler_clear_desk(scheduler, &scheduler->desks[i], 0, NULL);
    free(scheduler);
}

void scheduler_drain(struct scheduler *scheduler, void (*on_idle)(struct server *server))
{
    scheduler->draining = true;
    scheduler->on_idle = on_idle;
    scheduler_dispatch(scheduler, NULL);
}

/* A job that a worker is busy with would keep its files for now, even if it were ended. */
static struct ticket *find_resting_job_with_uploads(const struct client *client)
{
    struct ticket *ticket;
    TAILQ_FOREACH (ticket, &client->jobs, client_link)
        if (ticket->upload_count && !ticket->steps && !ticket->checker)
            return ticket;
    return NULL;
}

bool scheduler_free_uploads(struct scheduler *scheduler, const struct client *spared)
{
    uint64_t seconds = scheduler->server->options.limits.request_seconds;
    struct client *client;
    TAILQ_FOREACH (client, &scheduler->turns, turn_link) {
        struct ticket *ticket = client == spared ? NULL : find_resting_job_with_uploads(client);
        if (!ticket || !client_has_stalled(client, seconds * 1000))
            continue;
        struct error err;
        error_set(
            &err, ERROR_TIMEOUT,
            "the replies were not read for %" PRIu64
            " s (the limit request_seconds), and an upload needed the room of the job's files",
            seconds);
        ticket_fail(ticket, &err);
        return true;
    }
    return false;
}

struct queue_counts scheduler_counts(const struct scheduler *scheduler)
{
    uint64_t running = 0;
    const struct ticket *ticket;
    for (unsigned i = 0; i < pool_size(scheduler->server->pool); i++)
        TAILQ_FOREACH (ticket, &scheduler->desks[i].open, worker_link)
            running += ticket->client && (ticket_frames_rendered(ticket) ||
                                          worker_began_ns(ticket->worker, ticket->serial));
    return (struct queue_counts){scheduler->job_count - running, running, scheduler->backlog};
}
