/* A job's files: the uploads that its `files` map names, and the folder given with --assets.
 * Finding a file reads none of it, so a job whose assets are cached costs a few system calls. */
#pragma once

#include "renderer/assets/file.h"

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
