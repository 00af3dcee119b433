/* Whose turn it is, and at which worker. */
#pragma once

#include "server/front/scheduler_state.h"

bool client_is_backed_up(const struct client *client);

/* Whether it is backed up, and has read nothing for that long. */
bool client_has_stalled(const struct client *client, uint64_t for_ms);

void client_move_to_last_turn(struct client *client);

/* Sends every step that can go. `advanced` is the worker that has just ended one, or NULL. */
void scheduler_dispatch(struct scheduler *scheduler, struct worker *advanced);

/* A worker parses on a thread of its own, so a bad job is refused without waiting for its turn. */
void scheduler_start_check(struct scheduler *scheduler, struct ticket *ticket);

bool scheduler_refuse_while_draining(struct error *err);
