/* What the caches are keyed by: equal keys stand for equal content. Any thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct content_key {
    uint8_t bytes[32];
};

/* The SHA-256 of the data. */
struct content_key content_key_of(const void *data, size_t size);

/* The key of something made from `parent`'s content and the data. */
struct content_key content_key_derive(struct content_key parent, const void *data, size_t size);

bool content_key_equal(struct content_key a, struct content_key b);
