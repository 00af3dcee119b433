/* A job's files: the uploads that its `files` map names, and the folder given with --assets.
 * Finding a file reads none of it, so a job whose assets are cached costs a few system calls. */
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

/* The arguments must outlive the set. All sets of a process belong to one thread and one --assets.
 */
struct file_set *files_create(const struct job *job, const struct file_locations *locations,
                              const struct limits *limits);
void files_destroy(struct file_set *files);

/* Looks up a name from the job: in `files`, then under --assets. Asking again is cheap and gives
 * the same answer. */
enum file_lookup files_find(struct file_set *files, const char *name, const struct file **file,
                            struct error *err);

/* Looks up what `model` refers to: in `files` if the model was uploaded, else under --assets. If it
 * is not there as written, path_match chooses among what the client offers or the folder holds.
 * Percent-escapes are the caller's to decode. */
enum file_lookup files_find_reference(struct file_set *files, const struct file *model,
                                      const char *reference, const struct file **file,
                                      struct error *err);

/* Fails with ERROR_MISSING_FILES if any lookup so far was FILE_WANTED, and adds those names to
 * `missing` unless it is NULL. */
bool files_check_complete(const struct file_set *files, struct string_set *missing,
                          struct error *err);

/* Adds the name of each lookup so far that was FILE_ABSENT. */
void files_list_absent(const struct file_set *files, struct string_set *names);

/* Reads the whole file into an empty buffer. Any thread. */
bool file_read(const struct file *file, struct buffer *content, struct error *err);
