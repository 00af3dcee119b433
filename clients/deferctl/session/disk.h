/* Names of files, reading them, and writing to streams. Errors name the file. */
#pragma once

#include "base/buffer.h"
#include "protocol/job.h"

/* The part of a path after its last slash; that part's last dot and what follows, or "". */
const char *name_base(const char *path);
const char *name_extension(const char *path);

/* The base without the extension. Free the result. */
char *name_stem(const char *path);

/* Whether it ends in the suffix of an output format. */
bool name_is_image(const char *path);

/* The same for the formats of models that a folder is searched for. */
bool name_is_model(const char *path);

/* Fails if the name promises a format that deferd does not write, such as .bmp. */
bool name_check_format(const char *path, struct error *err);

/* Whether it is one, or ends in a slash. */
bool disk_is_folder(const char *path);

/* Whether both names lead to one regular file. */
bool disk_same_file(const char *a, const char *b);

/* Appends until the file ends or `content` holds more than `most` bytes. */
bool disk_read_some(int file, const char *name, uint64_t most, struct buffer *content,
                    struct error *err);

/* Reads a whole file, or fails if it has more than `most` bytes. */
bool disk_read(const char *path, uint64_t most, struct buffer *content, struct error *err);

/* The end of what a program has written to this file, as one line. */
void disk_read_last_words(int file, char *words, size_t size);

/* Also makes the folders above it. One that exists is fine. */
bool disk_make_folder(const char *path, struct error *err);

/* Whether `path` is "-" for stdout, or something else that cannot be replaced, such as a FIFO. */
bool disk_is_stream(const char *path);

/* Opens a stream for disk_append, or returns -1. */
int disk_open_stream(const char *path, struct error *err);
bool disk_append(int file, const char *name, struct bytes content, struct error *err);
