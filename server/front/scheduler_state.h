/* The scheduler's data: its clients, and the jobs at each worker's desk. */
#pragma once

#include "server/front/pool.h"
#include "server/front/ticket.h"

enum { PIPELINE_STEPS = 4 }; /* keep a worker drawing while frames are encoded and sent */

struct client;

/* None of these may call the scheduler, except for client_backlog_add. */
struct client_calls {
    /* The callee frees the packet, a PACKET_OUTPUT. */
    void (*output)(struct client *client, const char *id, struct packet *packet);
    /* A job's last reply, which the callee deletes. `err` is NULL for `done`. */
    void (*end)(struct client *client, cJSON *reply, const struct error *err);
    /* It has stopped reading and its replies take too much memory: disconnect it. */
    void (*drop)(struct client *client);
};

/* A door embeds this in each connection or request, and only reads `job_count`. */
struct client {
    struct scheduler *scheduler;
    const struct client_calls *calls;
    uint64_t serial;
    int socket;
    char origin[80];
    TAILQ_HEAD(, ticket) jobs;
    size_t job_count, steps, backlog;
    uint64_t backlog_since_ms;
    TAILQ_ENTRY(client) link, turn_link;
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
    uint64_t job_serial, client_serial, turn, job_count, backlog, stack_bytes;
    bool draining;
    void (*on_idle)(struct server *server);
};

static inline struct desk *desk_of(struct scheduler *scheduler, const struct worker *worker)
{
    return &scheduler->desks[worker->index];
}
