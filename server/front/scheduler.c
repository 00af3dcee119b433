#include "server/front/scheduler.h"

#include "base/memory.h"
#include "server/front/scheduler_turns.h"
#include "server/front/scheduler_workers.h"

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

struct queue_counts scheduler_counts(const struct scheduler *scheduler)
{
    uint64_t running = 0;
    const struct ticket *ticket;
    for (unsigned i = 0; i < pool_size(scheduler->server->pool); i++)
        TAILQ_FOREACH (ticket, &scheduler->desks[i].open, worker_link)
            running += ticket->client &&
                       (ticket->frames_done || worker_began_ns(ticket->worker, ticket->serial));
    return (struct queue_counts){scheduler->job_count - running, running, scheduler->backlog};
}
