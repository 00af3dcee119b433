#include "server/front/scheduler_stacks.h"

#include "base/memory.h"
#include "server/front/scheduler_jobs.h"
#include "server/front/scheduler_turns.h"

#include <inttypes.h>

/* Ends one job whose stacks cannot be finished because its other outputs are not read. */
static bool end_a_stalled_job(struct scheduler *scheduler)
{
    uint64_t seconds = scheduler->server->options.limits.request_seconds;
    struct client *client;
    struct ticket *ticket;
    TAILQ_FOREACH (client, &scheduler->turns, turn_link) {
        TAILQ_FOREACH (ticket, &client->jobs, client_link) {
            if (!ticket->stack_bytes || ticket->steps ||
                !client_has_stalled(client, seconds * 1000))
                continue;
            struct error err;
            error_set(&err, ERROR_TIMEOUT,
                      "the replies were not read for %" PRIu64
                      " s (the limit request_seconds), and another job needed the room of this "
                      "one's stacks",
                      seconds);
            ticket_fail(ticket, &err);
            return true;
        }
    }
    return false;
}

/* All at once, so that jobs cannot fill the room between them and then all fail. */
static bool claim_room(struct scheduler *scheduler, struct ticket *ticket, uint64_t bytes,
                       struct error *err)
{
    uint64_t limit = scheduler->server->options.limits.stack_bytes;
    while (bytes > limit - scheduler->stack_bytes)
        if (!end_a_stalled_job(scheduler))
            return FAIL(err, ERROR_BUSY,
                        "other jobs' stacks take %" PRIu64 " of %" PRIu64
                        " bytes (the limit stack_bytes)",
                        scheduler->stack_bytes, limit);
    scheduler->stack_bytes += bytes;
    ticket->stack_bytes = bytes;
    return true;
}

void scheduler_on_layer(struct scheduler *scheduler, struct ticket *ticket,
                        const struct packet *layer)
{
    size_t place = ticket->outputs_sent - 1;
    ticket->stacks =
        memory_reserve(ticket->stacks, &ticket->stack_capacity, place + 1, sizeof *ticket->stacks);
    while (ticket->stack_count <= place)
        ticket->stacks[ticket->stack_count++] = (struct stack){0};
    struct stack *stack = &ticket->stacks[place];
    struct error err;
    if ((!ticket->stack_bytes && !claim_room(scheduler, ticket, layer->header.stack_bytes, &err)) ||
        !stack_add(stack, layer, &err))
        ticket_fail(ticket, &err);
    else if (ticket->frames_done + 1 == stack->frame_count)
        ticket->client->calls->output(ticket->client, ticket->submission.id,
                                      stack_finish(stack, layer));
}
