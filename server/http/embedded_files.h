/* The viewer and the example jobs, which embed_files.sh compiles into the daemon. */
#pragma once

#include "base/buffer.h"

struct embedded_file {
    const char *url; /* NULL ends the table */
    struct bytes content;
};

extern const struct embedded_file embedded_files[];
