/* result.json: its text, and which files it shows to be as deferctl wrote them. */
#pragma once

#include "base/buffer.h"

#include <cjson/cJSON.h>
#include <stdbool.h>

#define RESULT_NAME "result.json"

/* Appends an image's entry, and with the `first` the start of the text. Each entry has a line of
 * its own, so a text that was never ended can be read too. */
void result_file_add_image(struct buffer *text, bool first, const cJSON *header, const char *name,
                           struct bytes content);

/* `last_reply` is a `done` or an `error`. */
void result_file_end(struct buffer *text, const cJSON *last_reply);

/* Calls `visit` with the path of each file in the record's folder that the record lists and that
 * has not changed since. Whatever the record holds, those are regular files of output formats. */
void result_file_visit_unchanged(const char *record_path,
                                 void (*visit)(const void *context, const char *path),
                                 const void *context);
