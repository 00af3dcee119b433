/* A job in the front, from its submission to its last reply: its text, the uploads that it names,
 * how far it has come, and what its `done` will say. */
#pragma once

#include "protocol/message.h"
#include "server/front/server.h"
#include "server/front/stack.h"

#include <sys/queue.h>

/* What a door hands over. */
struct submission {
    enum job_kind kind;
    struct question question;
    uint64_t first_frame;
    uint64_t owner;
    char *id;              /* as JSON, or NULL */
    struct buffer storage; /* holds `text` */
    struct bytes text;
    size_t claimed_input;
    char *attachments; /* a JSON object of names and hashes to add to `files`, or NULL */
    bool unlisted;     /* among the recent jobs */
    char watch[LONGEST_WATCH_KEY + 1];
};

struct ticket {
    uint64_t serial;
    struct submission submission;
    char origin[80]; /* the door and the peer */
    uint64_t submitted_ns;
    uint64_t waited_until_ns; /* the end of its time in the queue, or 0 */
    bool is_json;

    struct upload_location *uploads;
    size_t upload_count;

    uint64_t frame_count; /* 0 until a worker has opened it */
    uint64_t frame_bytes;
    uint64_t frames_done; /* counting those before the submission's first */
    struct string_set warnings;
    cJSON *stats;
    struct stack *stacks; /* by the output's place; empty where that is not stacked */
    size_t stack_count, stack_capacity;

    /* The scheduler's */
    struct client *client;           /* NULL once the last reply is out */
    struct worker *worker, *checker; /* where it is open, and where it is being checked */
    TAILQ_ENTRY(ticket) client_link, worker_link, checker_link;
    uint64_t next_frame, last_turn;
    uint64_t stack_bytes;                    /* its share of that limit */
    unsigned steps, window;                  /* in flight, and the most that may be */
    unsigned outputs_sent, outputs_received; /* of the frame after `frames_done` */
    unsigned restarts;                       /* that it may have caused since its last frame */
    bool cancelled;                          /* but a frame is half sent */
};

static inline uint64_t ticket_frames_rendered(const struct ticket *ticket)
{
    return ticket->frames_done - ticket->submission.first_frame;
}

void submission_release(struct server *server, struct submission *submission);

/* Takes over the submission, and pins every file of its owner whose hash is in it. */
struct ticket *ticket_create(struct server *server, struct submission *submission);
void ticket_destroy(struct server *server, struct ticket *ticket);

/* Counts a frame, and adds its warnings and times to the job's. */
void ticket_add_frame(struct ticket *ticket, const struct packet *step_end);

cJSON *ticket_create_done(const struct ticket *ticket, const struct packet *last_step_end);

/* The `done` of a job with a question, which has no frames. */
cJSON *ticket_create_answer(struct ticket *ticket, const struct packet *step_end);
