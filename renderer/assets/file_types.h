/* Telling what a file is from its first bytes, for messages. */
#pragma once

#include "base/buffer.h"

/* What `content` looks like, for a file that is not what its name says: "a Git LFS pointer",
 * "an HTML page", "an empty file", "a PNG image" and so on, or NULL. Any thread. */
const char *file_describe_content(struct bytes content);
