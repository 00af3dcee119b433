/* Allocation that does not return NULL. Every size that input decides is checked against a limit
 * first, so running out is the machine's state and not the job's fault: the process ends with
 * EXIT_OUT_OF_MEMORY, which for a worker fails one job and nothing else. Free with free(). */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { EXIT_OUT_OF_MEMORY = 71 };

_Noreturn void memory_exhausted(void);

__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);

/* Like realloc: `old` may be NULL, and new bytes are undefined. */
__attribute__((returns_nonnull)) void *memory_resize(void *old, size_t count, size_t size);

/* Returns `items` with room for at least `needed` items, doubling *capacity as it must. */
void *memory_reserve(void *items, size_t *capacity, size_t needed, size_t size);

__attribute__((returns_nonnull, format(printf, 1, 2))) char *memory_printf(const char *format, ...);
