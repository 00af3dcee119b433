/* A stacked output, while its frames come in. The front gathers them, so they outlast a worker. */
#pragma once

#include "server/ipc/channel.h"

/* Zeroed: empty. */
struct stack {
    struct buffer packet;  /* a struct packet, with the file so far */
    struct buffer cameras; /* as JSON, each after a comma */
    size_t first_camera_size;
    bool cameras_differ;
    uint64_t frame_count;
};

/* Takes a PACKET_LAYER. Fails if it is not of the same sequence as those before. */
bool stack_add(struct stack *stack, const struct packet *layer, struct error *err);

/* After the last layer was added: the whole as a PACKET_OUTPUT, which the caller frees. Leaves the
 * stack empty. */
struct packet *stack_finish(struct stack *stack, const struct packet *last_layer);

void stack_release(struct stack *stack);
