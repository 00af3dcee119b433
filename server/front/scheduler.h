/* The one queue behind both doors. It hands frames to the workers a few at a time, taking turns
 * between clients and between the jobs of one client, and it passes over a client whose replies
 * are backed up. When a worker is lost, the jobs that were not at fault carry on elsewhere. */
#pragma once

#include "server/front/pool.h"
#include "server/front/ticket.h"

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

struct queue_counts {
    uint64_t waiting, running, backlog;
};

struct scheduler *scheduler_create(struct server *server);
void scheduler_destroy(struct scheduler *scheduler);

/* Lets the frames in flight finish, ends every job and refuses new ones, then calls `on_idle`. */
void scheduler_drain(struct scheduler *scheduler, void (*on_idle)(struct server *server));

struct queue_counts scheduler_counts(const struct scheduler *scheduler);

/* For struct pool_calls. */
void scheduler_on_ready(struct server *server);
void scheduler_on_packet(struct server *server, struct worker *worker, struct packet *packet);
void scheduler_on_lost(struct server *server, struct worker *worker, uint64_t culprit,
                       const struct error *err);

/* `door` and the socket's peer name the client in the log. */
void client_join(struct client *client, struct scheduler *scheduler,
                 const struct client_calls *calls, const char *door, int socket);

/* Cancels its jobs without a reply. */
void client_leave(struct client *client);

/* Empties the submission either way. On success, `end` will be called once. */
bool client_submit(struct client *client, struct submission *submission, struct error *err);

bool client_is_running(const struct client *client, const char *id);

/* A NULL id stands for the jobs that have none. */
void client_cancel(struct client *client, const char *id);

/* The door counts the bytes of replies that it holds. */
void client_backlog_add(struct client *client, size_t bytes);
void client_backlog_remove(struct client *client, size_t bytes);
