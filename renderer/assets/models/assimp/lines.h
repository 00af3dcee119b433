/* The lines of OBJ, MTL and text STL files. */
#pragma once

#include "base/buffer.h"

/* Leaves lines that start with their keyword and one space, each between two newlines, and a NUL
 * after them. */
void import_tidy_lines(struct buffer *content);
char *import_next_line(char *line);
