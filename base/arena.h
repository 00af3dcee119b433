/* Many allocations with one lifetime, such as those of a job or a model. A zeroed arena is empty
 * and ready. One thread at a time. */
#pragma once

#include <stddef.h>

struct arena {
    struct arena_block *blocks;
    size_t bytes; /* taken from the system so far */
};

/* Zeroed, aligned for any type, and valid until arena_release. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

__attribute__((returns_nonnull)) char *arena_strdup(struct arena *arena, const char *text);

void arena_release(struct arena *arena);
