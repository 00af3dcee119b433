/* Distinct strings, numbered in the order in which they came: warnings, missing files, and the
 * index of anything that is looked up by name. A zeroed set is empty. One thread at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct string_set {
    char **items;
    size_t count, capacity;
    void *tree;
};

/* Copies `text` unless it is there, and returns its place in `items`. */
size_t string_set_add(struct string_set *set, const char *text);

/* `place` may be NULL. */
bool string_set_find(const struct string_set *set, const char *text, size_t *place);

/* Adds a warning as valid UTF-8. After a hundred, one more says that the rest are left out. */
__attribute__((format(printf, 2, 3))) void warnings_add(struct string_set *warnings,
                                                        const char *format, ...);

void string_set_release(struct string_set *set);
