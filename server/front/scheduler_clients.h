/* What the doors ask of the scheduler. */
#pragma once

#include "server/front/scheduler_state.h"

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
