/* The one queue behind both doors. It hands frames to the workers a few at a time, taking turns
 * between clients and between the jobs of one client, and it passes over a client whose replies
 * are backed up. When a worker is lost, the jobs that were not at fault carry on elsewhere.
 *
 * The doors speak to it through scheduler_clients.h, and the pool through scheduler_workers.h. Both
 * build on scheduler_turns.h, and that on scheduler_jobs.h. */
#pragma once

#include "server/front/server.h"

struct client;

struct queue_counts {
    uint64_t waiting, running, backlog;
};

struct scheduler *scheduler_create(struct server *server);
void scheduler_destroy(struct scheduler *scheduler);

/* Lets the frames in flight finish, ends every job and refuses new ones, then calls `on_idle`. */
void scheduler_drain(struct scheduler *scheduler, void (*on_idle)(struct server *server));

/* Ends one job that pins uploads while its client has read nothing for request_seconds, unless that
 * client is `spared`, which may be NULL. Returns whether it did. */
bool scheduler_free_uploads(struct scheduler *scheduler, const struct client *spared);

struct queue_counts scheduler_counts(const struct scheduler *scheduler);
