#include "base/tasks.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

struct task_pool {
    pthread_mutex_t lock;
    pthread_cond_t work_added, batch_finished;
    struct task_batch *queue; /* the batches that have tasks not yet started */
    bool stopping;
    unsigned thread_count;
    pthread_t threads[];
};

/* The link that points at `batch`; for NULL, the end of the queue. */
static struct task_batch **link_to(struct task_pool *pool, const struct task_batch *batch)
{
    struct task_batch **link = &pool->queue;
    while (*link != batch)
        link = &(*link)->next;
    return link;
}

/* Called with the lock, which it lets go of while the task runs. */
static void run_next_task(struct task_pool *pool, struct task_batch *batch)
{
    size_t index = batch->started++;
    if (batch->started == batch->count)
        *link_to(pool, batch) = batch->next;
    pthread_mutex_unlock(&pool->lock);
    batch->function(batch->context, index);
    pthread_mutex_lock(&pool->lock);
    if (++batch->finished == batch->count)
        pthread_cond_broadcast(&pool->batch_finished);
}

static void *serve(void *argument)
{
    struct task_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (pool->queue)
            run_next_task(pool, pool->queue);
        else
            pthread_cond_wait(&pool->work_added, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

struct task_pool *task_pool_create(unsigned thread_count)
{
    struct task_pool *pool = memory_zeroed(1, sizeof *pool + thread_count * sizeof(pthread_t));
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_added, NULL);
    pthread_cond_init(&pool->batch_finished, NULL);
    /* Fewer threads than asked for are only slower, since whoever waits does the rest. */
    while (pool->thread_count < thread_count &&
           pthread_create(&pool->threads[pool->thread_count], NULL, serve, pool) == 0)
        pool->thread_count++;
    return pool;
}

void task_pool_destroy(struct task_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->work_added);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->batch_finished);
    pthread_cond_destroy(&pool->work_added);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void tasks_start(struct task_pool *pool, struct task_batch *batch, task_function *function,
                 void *context, size_t count)
{
    *batch = (struct task_batch){.function = function, .context = context, .count = count};
    if (count == 0)
        return;
    pthread_mutex_lock(&pool->lock);
    *link_to(pool, NULL) = batch;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->work_added);
}

void tasks_wait(struct task_pool *pool, struct task_batch *batch)
{
    pthread_mutex_lock(&pool->lock);
    while (batch->finished < batch->count) {
        if (batch->started < batch->count)
            run_next_task(pool, batch);
        else
            pthread_cond_wait(&pool->batch_finished, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}

void tasks_run(struct task_pool *pool, task_function *function, void *context, size_t count)
{
    if (!pool) {
        for (size_t i = 0; i < count; i++)
            function(context, i);
        return;
    }
    struct task_batch batch;
    tasks_start(pool, &batch, function, context, count);
    tasks_wait(pool, &batch);
}

enum { SPAN_ITEMS = 1024 };

struct spans {
    span_function *function;
    void *context;
    size_t count;
};

static void run_span(void *context, size_t index)
{
    const struct spans *spans = context;
    size_t first = index * SPAN_ITEMS, end = first + SPAN_ITEMS;
    spans->function(spans->context, first, end < spans->count ? end : spans->count);
}

void tasks_run_spans(struct task_pool *pool, span_function *function, void *context, size_t count)
{
    size_t span_count = (count + SPAN_ITEMS - 1) / SPAN_ITEMS;
    tasks_run(span_count > 2 ? pool : NULL, run_span, &(struct spans){function, context, count},
              span_count);
}
