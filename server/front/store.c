#include "server/front/store.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct store {
    const struct limits *limits;
    void *by_hash;
    TAILQ_HEAD(, stored_file) unpinned; /* least recently used first */
    struct store_usage usage;
};

static int compare_files(const void *first, const void *second)
{
    const struct stored_file *a = first, *b = second;
    return a->owner == b->owner ? strcmp(a->sha256, b->sha256) : a->owner < b->owner ? -1 : 1;
}

static void remove_file(struct store *store, struct stored_file *file)
{
    if (file->sha256[0])
        tdelete(file, &store->by_hash, compare_files);
    store->usage.files--;
    store->usage.bytes -= file->size;
    close(file->descriptor);
    free(file);
}

static bool evict_one(struct store *store)
{
    struct stored_file *file = TAILQ_FIRST(&store->unpinned);
    if (!file)
        return false;
    TAILQ_REMOVE(&store->unpinned, file, link);
    remove_file(store, file);
    store->usage.evictions++;
    return true;
}

struct store *store_create(const struct limits *limits)
{
    struct store *store = memory_zeroed(1, sizeof *store);
    store->limits = limits;
    TAILQ_INIT(&store->unpinned);
    return store;
}

void store_destroy(struct store *store)
{
    while (evict_one(store))
        continue;
    free(store);
}

struct store_usage store_usage(const struct store *store)
{
    return store->usage;
}

bool store_check_size(const struct store *store, uint64_t size, struct error *err)
{
    bool store_is_smaller = store->limits->store_bytes < store->limits->file_bytes;
    uint64_t most = store_is_smaller ? store->limits->store_bytes : store->limits->file_bytes;
    return size <= most ||
           FAIL(err, ERROR_LIMIT, "the file is larger than %" PRIu64 " bytes (the limit %s)", most,
                store_is_smaller ? "store_bytes" : "file_bytes");
}

/* On disk if there is a writable temporary folder, else in memory. */
static int open_nameless_file(void)
{
    const char *folder = getenv("TMPDIR");
    char *path = memory_printf("%s/deferd-XXXXXX", folder && *folder ? folder : "/tmp");
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    free(path);
    return descriptor >= 0 ? descriptor : memfd_create("deferd-upload", MFD_CLOEXEC);
}

static bool refuse_as_full(const char *limit, struct error *err)
{
    return FAIL(err, ERROR_BUSY, "the file store is full of files in use (the limit %s)", limit);
}

struct stored_file *store_begin(struct store *store, struct error *err)
{
    if (store->usage.files >= store->limits->store_files && !evict_one(store)) {
        refuse_as_full("store_files", err);
        return NULL;
    }
    int descriptor = open_nameless_file();
    if (descriptor < 0) {
        error_set(err, ERROR_BUSY, "cannot store the file: %s", strerror(errno));
        return NULL;
    }
    struct stored_file *file = memory_zeroed(1, sizeof *file);
    file->descriptor = descriptor;
    file->pins = 1;
    store->usage.files++;
    return file;
}

bool store_grow(struct store *store, struct stored_file *file, uint64_t more, struct error *err)
{
    if (!store_check_size(store, file->size + more, err))
        return false;
    while (store->usage.bytes + more > store->limits->store_bytes)
        if (!evict_one(store))
            return refuse_as_full("store_bytes", err);
    store->usage.bytes += more;
    file->size += more;
    return true;
}

void store_report_failure(struct store *store, int error_number, struct error *err)
{
    error_set(err, ERROR_LIMIT, "the server's disk cannot take the file: %s",
              strerror(error_number));
    while ((error_number == ENOSPC || error_number == EDQUOT) && evict_one(store))
        continue;
}

struct stored_file *store_publish(struct store *store, struct stored_file *file, uint64_t owner,
                                  const char *sha256)
{
    struct stored_file *earlier = store_pin(store, owner, sha256);
    if (earlier) {
        remove_file(store, file);
        return earlier;
    }
    file->owner = owner;
    memcpy(file->sha256, sha256, sizeof file->sha256);
    if (!tsearch(file, &store->by_hash, compare_files))
        memory_exhausted();
    return file;
}

struct stored_file *store_find(const struct store *store, uint64_t owner, const char *sha256)
{
    struct stored_file wanted = {.owner = owner};
    memcpy(wanted.sha256, sha256, SHA256_HEX_LENGTH);
    struct stored_file **found = tfind(&wanted, &store->by_hash, compare_files);
    return found ? *found : NULL;
}

struct stored_file *store_pin(struct store *store, uint64_t owner, const char *sha256)
{
    struct stored_file *file = store_find(store, owner, sha256);
    if (file && file->pins++ == 0)
        TAILQ_REMOVE(&store->unpinned, file, link);
    return file;
}

void store_unpin(struct store *store, struct stored_file *file)
{
    if (--file->pins)
        return;
    if (file->sha256[0])
        TAILQ_INSERT_TAIL(&store->unpinned, file, link);
    else
        remove_file(store, file);
}
