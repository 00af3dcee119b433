/* The worker processes, as the front sees them: started, watched, and replaced when they die,
 * overrun --frame-timeout or outgrow their memory. The pool counts steps and knows no jobs. */
#pragma once

#include "server/front/server.h"
#include "server/ipc/channel.h"

enum worker_state { WORKER_RESTARTING, WORKER_STARTING, WORKER_READY };

/* A place in the pool, held by one process after another. Read-only outside the pool. */
struct worker {
    unsigned index;
    enum worker_state state;
    int pid;        /* 0 while there is no process */
    unsigned steps; /* sent and not yet ended */
    uint64_t restarts;
    struct device_report device;
};

/* Called from the loop, never from within the pool's functions. */
struct pool_calls {
    /* The first worker can render, or with `err`, none ever will. Called once. */
    void (*started)(struct server *server, const struct error *err);
    void (*ready)(struct server *server);
    /* The callee frees the packet. */
    void (*packet)(struct server *server, struct worker *worker, struct packet *packet);
    /* All that was sent to it is void. `culprit` is the job at fault, or 0 if that is not known. */
    void (*lost)(struct server *server, struct worker *worker, uint64_t culprit,
                 const struct error *err);
};

struct pool *pool_create(struct server *server, const struct pool_calls *calls);

/* Ends the workers: idle ones in good order unless `at_once`. Nothing more is called. */
void pool_stop(struct pool *pool, bool at_once);

/* After the loop has ended. */
void pool_destroy(struct pool *pool);

unsigned pool_size(const struct pool *pool);
struct worker *pool_worker(const struct pool *pool, unsigned index);
unsigned pool_ready_count(const struct pool *pool);

/* Whether every worker has failed to start several times in a row, so that waiting is futile. */
bool pool_is_broken(const struct pool *pool);

/* Over all workers, past and present. */
struct cache_counters pool_cache_counters(const struct pool *pool);

/* Lists the GPUs that a worker has had to pass over. */
const struct gpu_survey *pool_gpus(const struct pool *pool);

/* When the worker began the job's oldest step that has not ended, by uv_hrtime, or 0 if it is in
 * the middle of none. It still answers during `lost`. */
uint64_t worker_began_ns(const struct worker *worker, uint64_t job);

/* To a ready worker. `parts` may be NULL; their bytes must stay until the packet is answered or
 * the worker is lost. */
void worker_send(struct worker *worker, struct packet_header header,
                 const struct bytes parts[PACKET_PARTS]);
