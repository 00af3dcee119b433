/* What a command of deferctl is, and the command line as it sees it. */
#pragma once

#include "clients/deferctl/session/connection.h"
#include "protocol/job.h"

enum exit_status { STATUS_OK, STATUS_DIFFERENT, STATUS_ERROR };

/* What was not given is NULL, zero or false. */
struct options {
    const char *const *operands;
    size_t operand_count;
    const char *server, *token;
    const char *output, *channels, *root;
    const char *background, *environment, *up, *format, *view;
    const char **assignments; /* of --set */
    size_t assignment_count;
    struct optional_vector orbit;
    int width, height, turntable, spin, quality;
    double fps;
    bool update, plan, ground, json;
    struct optional_int frame;
    const char *junit, *report;
    struct optional_number tolerance;
};

/* `server` connects when it is first used. With STATUS_ERROR, a command fills in `err` unless it
 * has said the cause itself. */
typedef enum exit_status command_function(const struct options *options, struct connection *server,
                                          struct error *err);
