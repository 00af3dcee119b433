/* Appends JSON as text, for lists that are too long to build a tree of. `before` is taken as it
 * is. Any thread. */
#pragma once

#include "base/buffer.h"
#include "base/linalg.h"

void json_add_text(struct buffer *text, const char *more);

/* These three add null for a number that is not finite, for NULL, and for an empty box. */
void json_add_number(struct buffer *text, const char *before, double number);
void json_add_string(struct buffer *text, const char *before, const char *string);
void json_add_box(struct buffer *text, const char *before, struct box box);
