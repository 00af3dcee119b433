/* Writing files whole or not at all, alone or as one run's share of a folder. Errors name the file.
 *
 * A run is a set of files and a record that lists them. While a folder's files do not match a
 * finished record, it has none: the record is then called UNFINISHED_RECORD, from which the next
 * run learns what a killed one left. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#define UNFINISHED_RECORD ".deferctl-unfinished.json"

/* Writes a stream, or replaces a file at once. A link is followed, and permissions are kept. */
bool staging_write(const char *path, struct bytes content, struct error *err);

/* Keeps other runs out of an existing folder until staging_discard, or fails if one is there. */
bool staging_claim_folder(const char *folder, struct error *err);

/* Fails if `path` is read-only or a folder. */
bool staging_check_replaceable(const char *path, struct error *err);

/* Writes a file under a hidden name, to be committed or discarded. */
bool staging_add(const char *path, struct bytes content, struct error *err);
/* The same, for another program to fill. Returns the hidden name, which lasts until then; or NULL.
 */
const char *staging_add_empty(const char *path, struct error *err);
bool staging_commit(struct error *err);

struct staged_run {
    const char *folder, *record_name;
    struct bytes record;
    /* Removes the files that an earlier record, a regular file, shows to be deferctl's. */
    void (*remove_listed)(const void *context, const char *record_path);
    const void *context;
};

/* Commits the staged files in place of the folder's earlier run. Wherever the process is killed,
 * the folder has files of one run only. */
bool staging_commit_run(const struct staged_run *run, struct error *err);

/* Removes what is still staged, and gives up all claims. */
void staging_discard(void);

/* Call once, before the first write. A signal that ends the program then discards too. */
void staging_handle_signals(void);

/* Holds back those signals. Pairs may nest. */
void staging_block_signals(void);
void staging_unblock_signals(void);

/* Has the signal handler call `action` first. NULL for none. */
void staging_on_signal(void (*action)(const void *context), const void *context);
