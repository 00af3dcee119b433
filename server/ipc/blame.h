/* Which jobs a worker is in the middle of, read from its page, and so which is at fault when it is
 * lost. `steps_ended` counts the PACKET_STEP_END that have come from this process. */
#pragma once

#include "server/ipc/channel.h"

/* The oldest step that has begun and not ended, of `job` or, for 0, of any. NULL if none has. */
const struct begun_step *blame_oldest_step(const struct shared_page *page, uint64_t steps_ended,
                                           uint64_t job);

/* The job that must have caused `err`, or 0 if it could have been another. */
uint64_t blame_job(const struct shared_page *page, uint64_t steps_ended, const struct error *err);
