/* What a worker keeps between jobs: values by the key of their content, bounded in bytes, with
 * the least recently used dropped first. What a job holds is never dropped. The GL thread only. */
#pragma once

#include "base/content_key.h"
#include "protocol/device_report.h"

#include <stddef.h>

/* Zeroed but for `capacity`: empty. */
struct cache {
    size_t capacity;
    uint64_t owner; /* entries are added for this one, and only its own are found */
    struct cache_counters counters;
    void *index;
    struct cache_entry *oldest_idle, *newest_idle;
};

/* The entries that one job uses. Zeroed but for `cache`: none. */
struct cache_hold {
    struct cache *cache;
    void *entries;
    size_t bytes;
};

/* Returns the value and holds it, or NULL. `newly_held` gets its bytes if it was not held yet. */
void *cache_find(struct cache_hold *hold, struct content_key key, size_t *newly_held);

/* Takes over `value` and holds it. An earlier value with the key lasts as long as it is held. */
void cache_add(struct cache_hold *hold, struct content_key key, void *value, size_t bytes,
               void (*destroy)(void *value));

void cache_hold_release(struct cache_hold *hold);

/* Nothing may be held. */
void cache_release(struct cache *cache);
