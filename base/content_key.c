#include "base/content_key.h"

#include <nettle/sha2.h>
#include <string.h>

static struct content_key finish(struct sha256_ctx *hash, const void *data, size_t size)
{
    struct content_key key;
    if (size)
        sha256_update(hash, size, data);
    sha256_digest(hash, sizeof key.bytes, key.bytes);
    return key;
}

struct content_key content_key_of(const void *data, size_t size)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    return finish(&hash, data, size);
}

struct content_key content_key_derive(struct content_key parent, const void *data, size_t size)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, sizeof parent.bytes, parent.bytes);
    return finish(&hash, data, size);
}

bool content_key_equal(struct content_key a, struct content_key b)
{
    return memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}
