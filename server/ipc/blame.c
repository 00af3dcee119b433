#include "server/ipc/blame.h"

/* A worker that a file has corrupted may have written anything. */
static uint64_t count_unfinished(const struct shared_page *page, uint64_t steps_ended)
{
    uint64_t count = page->steps_begun - steps_ended;
    return count <= MOST_STEPS ? count : 0;
}

const struct begun_step *blame_oldest_step(const struct shared_page *page, uint64_t steps_ended,
                                           uint64_t job)
{
    for (uint64_t i = 0; i < count_unfinished(page, steps_ended); i++) {
        const struct begun_step *step = &page->begun[(steps_ended + i) % MOST_STEPS];
        if (!job || step->job == job)
            return step;
    }
    return NULL;
}

uint64_t blame_job(const struct shared_page *page, uint64_t steps_ended, const struct error *err)
{
    const struct begun_step *oldest = blame_oldest_step(page, steps_ended, 0);
    if (!oldest)
        return 0;
    /* Steps end in the order in which they began, so the later ones only wait for the oldest. */
    if (err->code == ERROR_TIMEOUT || oldest->alone)
        return oldest->job;
    /* The memory may be what other jobs hold, or have left behind. */
    if (err->code == ERROR_LIMIT && page->jobs_opened > 1)
        return 0;
    for (uint64_t i = 1; i < count_unfinished(page, steps_ended); i++)
        if (page->begun[(steps_ended + i) % MOST_STEPS].job != oldest->job)
            return 0;
    return oldest->job;
}
