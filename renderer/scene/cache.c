#include "renderer/scene/cache.h"

#include "base/memory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct cache_entry {
    struct content_key key; /* first, so that a key alone can be searched for */
    struct cache *cache;
    void *value;
    void (*destroy)(void *value);
    size_t bytes, holders;
    bool replaced;
    struct cache_entry *older, *newer; /* while nothing holds it */
};

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct content_key));
}

static int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void leave_idle_list(struct cache *cache, struct cache_entry *entry)
{
    *(entry->older ? &entry->older->newer : &cache->oldest_idle) = entry->newer;
    *(entry->newer ? &entry->newer->older : &cache->newest_idle) = entry->older;
}

static void destroy_entry(struct cache_entry *entry)
{
    entry->cache->counters.bytes -= entry->bytes;
    entry->destroy(entry->value);
    free(entry);
}

static void forget(struct cache *cache, struct cache_entry *entry)
{
    tdelete(entry, &cache->index, compare_keys);
    entry->replaced = true;
    if (entry->holders == 0) {
        leave_idle_list(cache, entry);
        destroy_entry(entry);
    }
}

static void evict(struct cache *cache)
{
    for (struct cache_entry *entry = cache->oldest_idle, *newer;
         entry && cache->counters.bytes > cache->capacity; entry = newer) {
        newer = entry->newer;
        forget(cache, entry);
        cache->counters.evictions++;
    }
}

static void add_holder(struct cache_hold *hold, struct cache_entry *entry)
{
    entry->holders++;
    hold->bytes += entry->bytes;
    if (!tsearch(entry, &hold->entries, compare_addresses))
        memory_exhausted();
}

static struct content_key owned_key(const struct cache *cache, struct content_key key)
{
    return content_key_derive(key, &cache->owner, sizeof cache->owner);
}

void *cache_find(struct cache_hold *hold, struct content_key key, size_t *newly_held)
{
    *newly_held = 0;
    key = owned_key(hold->cache, key);
    struct cache_entry **found = tfind(&key, &hold->cache->index, compare_keys);
    if (!found)
        return NULL;
    struct cache_entry *entry = *found;
    if (!tfind(entry, &hold->entries, compare_addresses)) {
        if (entry->holders == 0)
            leave_idle_list(hold->cache, entry);
        add_holder(hold, entry);
        hold->cache->counters.hits++;
        *newly_held = entry->bytes;
    }
    return entry->value;
}

void cache_add(struct cache_hold *hold, struct content_key key, void *value, size_t bytes,
               void (*destroy)(void *value))
{
    /* What the driver keeps beside an object, so that many tiny entries are bounded too. */
    enum { OVERHEAD_BYTES = 4096 };
    struct cache *cache = hold->cache;
    key = owned_key(cache, key);
    struct cache_entry **earlier = tfind(&key, &cache->index, compare_keys);
    if (earlier)
        forget(cache, *earlier);
    struct cache_entry *entry = memory_zeroed(1, sizeof *entry);
    *entry = (struct cache_entry){.key = key,
                                  .cache = cache,
                                  .value = value,
                                  .destroy = destroy,
                                  .bytes = bytes + OVERHEAD_BYTES};
    if (!tsearch(entry, &cache->index, compare_keys))
        memory_exhausted();
    add_holder(hold, entry);
    cache->counters.misses++;
    cache->counters.bytes += entry->bytes;
    evict(cache);
}

static void let_go(void *held)
{
    struct cache_entry *entry = held;
    struct cache *cache = entry->cache;
    if (--entry->holders > 0)
        return;
    if (entry->replaced) {
        destroy_entry(entry);
        return;
    }
    entry->older = cache->newest_idle;
    entry->newer = NULL;
    *(entry->older ? &entry->older->newer : &cache->oldest_idle) = entry;
    cache->newest_idle = entry;
}

void cache_hold_release(struct cache_hold *hold)
{
    tdestroy(hold->entries, let_go);
    hold->entries = NULL;
    hold->bytes = 0;
    evict(hold->cache);
}

void cache_release(struct cache *cache)
{
    cache->capacity = 0;
    evict(cache);
}
