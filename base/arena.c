#include "base/arena.h"

#include "base/memory.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* With one allocation a block, AddressSanitizer sees an overrun of each. */
#ifdef __SANITIZE_ADDRESS__
enum { SHARED_BLOCK_BYTES = 0 };
#else
enum { SHARED_BLOCK_BYTES = 16384 };
#endif

struct arena_block {
    struct arena_block *next;
    size_t used, capacity;
    alignas(max_align_t) unsigned char data[];
};

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        memory_exhausted();
    struct arena_block *block = arena->blocks;
    if (!block || block->used + bytes > block->capacity) {
        bool shared = bytes <= SHARED_BLOCK_BYTES / 4;
        size_t capacity = shared ? SHARED_BLOCK_BYTES : bytes;
        block = memory_zeroed(1, sizeof *block + capacity);
        block->capacity = capacity;
        /* A block of its own goes second, so that the shared one in front keeps filling. */
        struct arena_block **link =
            shared || !arena->blocks ? &arena->blocks : &arena->blocks->next;
        block->next = *link;
        *link = block;
        arena->bytes += sizeof *block + capacity;
    }
    void *memory = block->data + block->used;
    block->used += (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    return memory;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(arena_alloc(arena, size, 1), text, size);
}

void arena_release(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    arena->bytes = 0;
}
