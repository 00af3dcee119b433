/* What the workers tell the scheduler, and what becomes of the jobs of one that is lost. */
#pragma once

#include "server/front/scheduler_state.h"

/* For struct pool_calls. */
void scheduler_on_ready(struct server *server);
void scheduler_on_packet(struct server *server, struct worker *worker, struct packet *packet);
void scheduler_on_lost(struct server *server, struct worker *worker, uint64_t culprit,
                       const struct error *err);

bool scheduler_check_pool(const struct server *server, struct error *err);
void scheduler_clear_desk(struct scheduler *scheduler, struct desk *desk, uint64_t culprit,
                          const struct error *err);
