/* A worker's pool of threads, for decoding, culling and encoding. Any thread may start and wait, a
 * task included. Batches run in the order in which they were started. */
#pragma once

#include <stddef.h>

struct task_pool;

typedef void task_function(void *context, size_t index);

/* The caller provides the memory and leaves the fields alone until tasks_wait returns. */
struct task_batch {
    task_function *function;
    void *context;
    size_t count, started, finished;
    struct task_batch *next;
};

/* With no threads, tasks run when they are waited for. */
struct task_pool *task_pool_create(unsigned thread_count);

/* Every batch must have been waited for. Accepts NULL. */
void task_pool_destroy(struct task_pool *pool);

/* Starts function(context, 0) to function(context, count - 1), and returns at once. */
void tasks_start(struct task_pool *pool, struct task_batch *batch, task_function *function,
                 void *context, size_t count);

/* Helps with the batch until it is finished. A zeroed batch is finished. */
void tasks_wait(struct task_pool *pool, struct task_batch *batch);

/* Starts and waits. Without a pool, this thread does it all. */
void tasks_run(struct task_pool *pool, task_function *function, void *context, size_t count);

typedef void span_function(void *context, size_t first, size_t end);

/* The same for many light items, in spans. A few are done by this thread, which is quicker. */
void tasks_run_spans(struct task_pool *pool, span_function *function, void *context, size_t count);
