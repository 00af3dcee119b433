#include "server/front/scheduler_jobs.h"

#include "server/front/history.h"

void ticket_send(struct worker *worker, enum packet_kind kind, const struct ticket *ticket)
{
    const struct submission *submission = &ticket->submission;
    struct packet_header header = {.kind = kind,
                                   .job_kind = submission->kind,
                                   .question = submission->question,
                                   .job = ticket->serial,
                                   .client = ticket->client->serial,
                                   .owner = submission->owner,
                                   .first_frame = submission->first_frame,
                                   .frame = ticket->next_frame,
                                   .alone = ticket->restarts > 0};
    struct bytes parts[PACKET_PARTS] = {
        [JOB_UPLOADS] = {(const uint8_t *)ticket->uploads,
                         ticket->upload_count * sizeof *ticket->uploads},
        [JOB_TEXT] = submission->text,
        [JOB_ATTACHMENTS] = text_bytes(submission->attachments),
    };
    worker_send(worker, header, kind == PACKET_STEP ? NULL : parts);
}

void ticket_send_close(const struct ticket *ticket)
{
    worker_send(ticket->worker, (struct packet_header){.kind = PACKET_CLOSE, .job = ticket->serial},
                NULL);
}

void ticket_unbind(struct scheduler *scheduler, struct ticket *ticket)
{
    struct desk *desk = desk_of(scheduler, ticket->worker);
    TAILQ_REMOVE(&desk->open, ticket, worker_link);
    desk->open_count--;
    if (ticket->client)
        ticket->client->steps -= ticket->steps;
    ticket->worker = NULL;
    ticket->steps = ticket->outputs_received = 0;
    ticket->next_frame = ticket->frames_done;
}

void ticket_destroy_if_unused(struct scheduler *scheduler, struct ticket *ticket)
{
    if (ticket->client)
        return;
    if (ticket->worker && !ticket->steps)
        ticket_unbind(scheduler, ticket);
    if (!ticket->worker && !ticket->checker)
        ticket_destroy(scheduler->server, ticket);
}

void ticket_end(struct ticket *ticket, cJSON *reply, const struct error *err)
{
    struct client *client = ticket->client;
    struct scheduler *scheduler = client->scheduler;
    TAILQ_REMOVE(&client->jobs, ticket, client_link);
    if (--client->job_count == 0)
        TAILQ_REMOVE(&scheduler->turns, client, turn_link);
    client->steps -= ticket->steps;
    ticket->client = NULL;
    scheduler->job_count--;
    scheduler->stack_bytes -= ticket->stack_bytes;
    if (reply)
        client->calls->end(client, reply, err);
    if (ticket->worker && !ticket->waited_until_ns)
        ticket->waited_until_ns = worker_began_ns(ticket->worker, ticket->serial);
    if (ticket->worker)
        ticket_send_close(ticket);
    history_note_end(scheduler->server->history, ticket, err);
    ticket_destroy_if_unused(scheduler, ticket);
}

void ticket_fail(struct ticket *ticket, const struct error *err)
{
    ticket_end(ticket, reply_create_error(ticket->submission.id, err), err);
}

void ticket_cancel(struct ticket *ticket)
{
    struct error err;
    error_set(&err, ERROR_CANCELLED, "the job was cancelled");
    ticket_fail(ticket, &err);
}

void scheduler_fail_jobs_at_rest(struct scheduler *scheduler, const struct error *err)
{
    for (struct client *client = TAILQ_FIRST(&scheduler->turns), *after; client; client = after) {
        after = TAILQ_NEXT(client, turn_link);
        for (struct ticket *ticket = TAILQ_FIRST(&client->jobs), *next; ticket; ticket = next) {
            next = TAILQ_NEXT(ticket, client_link);
            if (!ticket->steps)
                ticket_fail(ticket, err);
        }
    }
}
