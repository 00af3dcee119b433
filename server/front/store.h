/* Uploaded files by their owner and SHA-256, bounded and least-recently-used. Each is an open file
 * without a name, so the kernel removes it however the daemon ends. Workers open it through /proc.
 */
#pragma once

#include "protocol/limits.h"
#include "protocol/message.h"

#include <sys/queue.h>

struct stored_file {
    char sha256[SHA256_HEX_LENGTH + 1]; /* empty until it is published */
    uint64_t owner;
    int descriptor;
    uint64_t size;
    size_t pins;
    TAILQ_ENTRY(stored_file) link;
};

struct store_usage {
    uint64_t files, bytes, evictions;
};

/* `limits` must outlive the store. */
struct store *store_create(const struct limits *limits);

/* Nothing may be pinned. */
void store_destroy(struct store *store);

struct store_usage store_usage(const struct store *store);

/* Fails with ERROR_LIMIT if a file of this size can never be stored. */
bool store_check_size(const struct store *store, uint64_t size, struct error *err);

/* An empty, pinned file that nobody can find yet, or NULL. Unpinning it removes it. */
struct stored_file *store_begin(struct store *store, struct error *err);

/* Makes room for `more` bytes, which the caller then writes to the descriptor. */
bool store_grow(struct store *store, struct stored_file *file, uint64_t more, struct error *err);

/* Explains a failed write. If the disk is full, it also drops the files that are not in use. */
void store_report_failure(struct store *store, int error_number, struct error *err);

/* Makes the file findable. The pin moves to the result, which may be an earlier copy. */
struct stored_file *store_publish(struct store *store, struct stored_file *file, uint64_t owner,
                                  const char *sha256);

/* Returns NULL if the owner has no file with this hash. */
struct stored_file *store_find(const struct store *store, uint64_t owner, const char *sha256);

/* Finds a file and keeps it from being evicted. */
struct stored_file *store_pin(struct store *store, uint64_t owner, const char *sha256);
void store_unpin(struct store *store, struct stored_file *file);
