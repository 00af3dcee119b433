/* A worker's steps, on their way from one of its threads to the next. */
#pragma once

#include "server/worker/worker_job.h"

#include <pthread.h>

/* Passes from the receiving thread to the drawing one, and on to the sending one. */
struct step {
    struct worker_job *job;
    bool closes; /* the job, instead of drawing a frame */
    bool alone;  /* as in struct packet_header */
    uint64_t index, frame_count;
    uint64_t began_ns, drawn_ns;
    struct rendered_frame *frame; /* NULL if it was skipped or has failed */
    char *objects;                /* with the last frame */
    cJSON *frame_objects;         /* of a sequence, for the first output's header */
    cJSON *first_objects;         /* likewise those of frame 0, if the client starts later */
    char *answer;                 /* to the job's question, in place of a frame */
    bool failed;
    struct error error;
    struct string_set missing_files;
    TAILQ_ENTRY(step) link;
};

/* One thread puts and one takes. */
struct step_queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    TAILQ_HEAD(, step) steps;
    size_t count;
    bool ended, taker_waits;
};

void step_queue_init(struct step_queue *queue);

/* Waits until the queue holds fewer than `most`. NULL ends the queue. */
void step_queue_put(struct step_queue *queue, struct step *step, size_t most);

/* For the taker: makes it the first again. */
void step_queue_put_back(struct step_queue *queue, struct step *step);

/* Takes the first step that is not `served_client`'s, or else the first. NULL at the end. */
struct step *step_queue_take(struct step_queue *queue, uint64_t served_client);

bool step_queue_is_empty(struct step_queue *queue);

/* Waits until every step has been taken, and the taker has come back for more. */
void step_queue_drain(struct step_queue *queue);
