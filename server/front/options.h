/* The daemon's flags and variables. */
#pragma once

#include "base/content_key.h"
#include "base/error.h"
#include "base/string_set.h"
#include "protocol/limits.h"

#include <limits.h>

enum { MOST_WORKERS = 256 };

struct options {
    const char *bind;
    int port, http_port;
    char assets[PATH_MAX]; /* absolute, or empty */
    unsigned workers;      /* 0: decided by the device */
    int device;            /* an index into EGL's devices, or one of DEVICE_* */
    bool has_token, no_auth;
    struct content_key token; /* only its hash is kept */
    struct string_set allowed_hosts;
    double frame_timeout_s;
    uint64_t cache_bytes;
    struct limits limits;
    bool is_private;
};

/* Reads the variables, then the flags, and wipes the token from both. Exits after --help and
 * --version. */
bool options_parse(struct options *options, int argc, char **argv, struct error *err);

void options_release(struct options *options);
