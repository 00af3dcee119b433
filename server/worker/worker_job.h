/* A job in a worker: parsed by the receiving thread, then opened by the drawing thread. */
#pragma once

#include "renderer/render_job.h"
#include "server/ipc/channel.h"
#include "server/worker/drake.h"

#include <sys/queue.h>

struct worker_job {
    struct packet *source; /* the PACKET_OPEN or PACKET_CHECK */
    struct job job;
    bool is_json;
    cJSON *found_files; /* more names and hashes for `files`, which win over the attachments */
    int file_rounds;    /* in which those were found */
    struct drake_job drake;
    struct render_job *render_job;   /* NULL until its opening begins */
    struct string_set told_warnings; /* the sending thread's: those that headers have had */
    atomic_bool ended;               /* it failed or was closed, so its steps are skipped */
    LIST_ENTRY(worker_job) link;
};

/* Takes over the packet. */
struct worker_job *worker_job_create(struct packet *source);

/* Its render_job must have been closed. */
void worker_job_destroy(struct worker_job *job);

bool worker_job_parse(struct worker_job *job, const struct shared_page *page, struct error *err);

/* As render_job_open: it may pause. */
bool worker_job_open(struct worker_job *job, struct renderer *renderer,
                     const struct shared_page *page, struct string_set *missing_files,
                     struct error *err);

bool worker_job_is_open(const struct worker_job *job);

/* As `open_upload` and `upload_size` in struct file_locations. Any thread. */
int worker_job_open_upload(const struct worker_job *job, pid_t front, const char *sha256);
uint64_t worker_job_upload_size(const struct worker_job *job, const char *sha256);
