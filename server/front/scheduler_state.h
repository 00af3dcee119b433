/* What the scheduler's files share. */
#pragma once

#include "server/front/scheduler.h"

enum { PIPELINE_STEPS = 4 }; /* keep a worker drawing while frames are encoded and sent */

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

static inline struct desk *desk_of(struct scheduler *scheduler, const struct worker *worker)
{
    return &scheduler->desks[worker->index];
}

/* scheduler.c: a job's life */

void ticket_send(struct worker *worker, enum packet_kind kind, const struct ticket *ticket);
void ticket_send_close(const struct ticket *ticket);

/* Takes the job away from its worker. It will go on from its first unfinished frame. */
void ticket_unbind(struct scheduler *scheduler, struct ticket *ticket);

void ticket_destroy_if_unused(struct scheduler *scheduler, struct ticket *ticket);

/* Sends the last reply, unless it is NULL. The ticket may be gone afterwards. */
void ticket_end(struct ticket *ticket, cJSON *reply, const struct error *err);

void ticket_fail(struct ticket *ticket, const struct error *err);
void ticket_cancel(struct ticket *ticket);
void scheduler_fail_jobs_at_rest(struct scheduler *scheduler, const struct error *err);

/* scheduler_turns.c: whose turn it is */

bool client_is_backed_up(const struct client *client);
void client_move_to_last_turn(struct client *client);
void scheduler_dispatch(struct scheduler *scheduler, struct worker *advanced);

/* A worker parses on a thread of its own, so a bad job is refused without waiting for its turn. */
void scheduler_start_check(struct scheduler *scheduler, struct ticket *ticket);

bool scheduler_refuse_while_draining(struct error *err);

/* scheduler_workers.c: what the workers say */

bool scheduler_check_pool(const struct server *server, struct error *err);
void scheduler_clear_desk(struct scheduler *scheduler, struct desk *desk, uint64_t culprit,
                          const struct error *err);
