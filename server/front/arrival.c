#include "server/front/arrival.h"

#include <inttypes.h>

enum {
    /* A request lags if it takes request_seconds to grow by this share. A fixed rate would let a
     * few bytes a second hold gigabytes; this way, a steady sender lags only after 100 periods. */
    GROWTH_PERCENT = 1,
    FILE_WEIGHT = 4096, /* an empty file takes room too */
};

void arrival_count_bytes(struct arrival *arrival, uint64_t bytes)
{
    if (!arrival->size && bytes)
        LIST_INSERT_HEAD(&arrival->server->arrivals, arrival, link);
    arrival->size += bytes;
    if ((arrival->size - arrival->paced_size) * 100 >= arrival->paced_size * GROWTH_PERCENT) {
        arrival->paced_size = arrival->size;
        arrival->paced_ms = uv_now(arrival->server->loop);
    }
}

void arrival_count_file(struct arrival *arrival)
{
    arrival_count_bytes(arrival, FILE_WEIGHT);
}

static bool lags(const struct arrival *arrival)
{
    const struct server *server = arrival->server;
    return uv_now(server->loop) - arrival->paced_ms > server->options.limits.request_seconds * 1000;
}

bool arrival_make_room(const struct arrival *needy)
{
    struct arrival *each, *slowest = NULL;
    LIST_FOREACH (each, &needy->server->arrivals, link)
        if (!slowest || each->paced_ms < slowest->paced_ms)
            slowest = each;
    if (lags(needy) || !slowest || !lags(slowest))
        return false;
    struct error err;
    error_set(&err, ERROR_TIMEOUT,
              "the upload grew by less than %d%% in %" PRIu64
              " s (the limit request_seconds), and another needed its room",
              GROWTH_PERCENT, needy->server->options.limits.request_seconds);
    arrival_end(slowest);
    slowest->ousted(slowest, &err);
    return true;
}

void arrival_end(struct arrival *arrival)
{
    if (arrival->size)
        LIST_REMOVE(arrival, link);
    arrival->size = arrival->paced_size = 0;
}
