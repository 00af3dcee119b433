/* The stacked outputs of all jobs, which share the limit stack_bytes. */
#pragma once

#include "server/front/scheduler_state.h"

/* Takes a PACKET_LAYER, and gives the client the stack that it completes. It may end the job. */
void scheduler_on_layer(struct scheduler *scheduler, struct ticket *ticket,
                        const struct packet *layer);
