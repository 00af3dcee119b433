/* One of a job's files, as files.h finds it. */
#pragma once

#include "base/content_key.h"
#include "protocol/job.h"

struct file_locations {
    const char *assets; /* NULL if there is none */
    /* Opens the upload with this hash (64 lower-case hex digits) for reading, from any thread.
     * Returns a descriptor that the caller closes and reads with pread, or -1. */
    int (*open_upload)(void *context, const char *sha256);
    /* Its bytes, which saves opening it; or 0 if that is not known. May be NULL. */
    uint64_t (*upload_size)(void *context, const char *sha256);
    void *context;
};

/* Lives as long as its file set. */
struct file {
    const char *name;       /* as the job or its `files` map has it */
    struct content_key key; /* changes whenever the content may have */
    size_t size;
    bool uploaded;
};

enum file_lookup {
    FILE_FOUND,
    FILE_WANTED, /* the client may have it: noted, for files_check_complete */
    FILE_ABSENT, /* nobody has it, or it may not be read: `err` is a bad_asset that says which */
    FILE_FAILED, /* it is too large or cannot be read: see `err` */
};

/* Reads the whole file into an empty buffer. Any thread. */
bool file_read(const struct file *file, struct buffer *content, struct error *err);
