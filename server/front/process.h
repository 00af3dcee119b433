/* One worker process and the front's end of its channel. */
#pragma once

#include "server/ipc/channel.h"

#include <uv.h>

struct process_calls {
    /* The callee frees the packet. */
    void (*packet)(void *context, struct packet *packet);
    /* Comes after the last packet. The process is freed afterwards. */
    void (*exited)(void *context, int64_t status, int signal_number);
};

/* Runs this executable again, as a worker. Returns NULL on failure. */
struct process *process_start(uv_loop_t *loop, const struct shared_page *setup,
                              const struct process_calls *calls, void *context, struct error *err);

int process_id(const struct process *process);
const struct shared_page *process_page(const struct process *process);

/* See worker_send. A failure shows as the process's exit. */
void process_send(struct process *process, struct packet_header header,
                  const struct bytes parts[PACKET_PARTS]);

/* Closes the channel, upon which a worker exits. No more packets come or go. */
void process_dismiss(struct process *process);

/* The same, without waiting for its consent. */
void process_kill(struct process *process);
