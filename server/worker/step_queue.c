#include "server/worker/step_queue.h"

void step_queue_init(struct step_queue *queue)
{
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
    TAILQ_INIT(&queue->steps);
}

void step_queue_put(struct step_queue *queue, struct step *step, size_t most)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->count >= most)
        pthread_cond_wait(&queue->changed, &queue->lock);
    if (step)
        TAILQ_INSERT_TAIL(&queue->steps, step, link);
    queue->count += step != NULL;
    queue->ended = !step;
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_broadcast(&queue->changed);
}

void step_queue_put_back(struct step_queue *queue, struct step *step)
{
    pthread_mutex_lock(&queue->lock);
    TAILQ_INSERT_HEAD(&queue->steps, step, link);
    queue->count++;
    pthread_mutex_unlock(&queue->lock);
}

static uint64_t client_of(const struct step *step)
{
    return step->job->source->header.client;
}

struct step *step_queue_take(struct step_queue *queue, uint64_t served_client)
{
    pthread_mutex_lock(&queue->lock);
    while (!queue->count && !queue->ended) {
        queue->taker_waits = true;
        pthread_cond_broadcast(&queue->changed);
        pthread_cond_wait(&queue->changed, &queue->lock);
    }
    queue->taker_waits = false;
    struct step *step = TAILQ_FIRST(&queue->steps);
    while (step && client_of(step) == served_client)
        step = TAILQ_NEXT(step, link);
    step = step ? step : TAILQ_FIRST(&queue->steps);
    if (step) {
        TAILQ_REMOVE(&queue->steps, step, link);
        queue->count--;
    }
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_broadcast(&queue->changed);
    return step;
}

bool step_queue_is_empty(struct step_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    bool empty = !queue->count;
    pthread_mutex_unlock(&queue->lock);
    return empty;
}

void step_queue_drain(struct step_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->count || !queue->taker_waits)
        pthread_cond_wait(&queue->changed, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
}
