/* A job's life in the scheduler: sent to a worker, taken from it, and ended. */
#pragma once

#include "server/front/scheduler_state.h"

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
