/* The one error type. The code that finds a fault fills it in; callers only pass it up. */
#pragma once

#include <stdbool.h>

#define ERROR_CODES(X)                \
    X(BAD_REQUEST, "bad_request")     \
    X(INVALID_JOB, "invalid_job")     \
    X(MISSING_FILES, "missing_files") \
    X(BAD_ASSET, "bad_asset")         \
    X(UNSUPPORTED, "unsupported")     \
    X(LIMIT, "limit")                 \
    X(BUSY, "busy")                   \
    X(TIMEOUT, "timeout")             \
    X(CANCELLED, "cancelled")         \
    X(UNAUTHORIZED, "unauthorized")   \
    X(WORKER_FAILED, "worker_failed")

enum error_code {
#define X(symbol, name) ERROR_##symbol,
    ERROR_CODES(X)
#undef X
        ERROR_CODE_COUNT
};

struct error {
    enum error_code code;
    char path[256];    /* in the job, such as "scene.objects[0].position"; may be empty */
    char message[768]; /* the cause, starting with the file's name if a file is at fault */
};

/* The name that goes over the wire. */
const char *error_code_name(enum error_code code);

/* Each of these keeps the text valid UTF-8, also where it has to cut it or quotes broken input. */
__attribute__((format(printf, 3, 4))) void error_set(struct error *err, enum error_code code,
                                                     const char *format, ...);
__attribute__((format(printf, 2, 3))) void error_set_path(struct error *err, const char *format,
                                                          ...);
/* Puts "TEXT: " before the message. */
__attribute__((format(printf, 2, 3))) void error_prefix(struct error *err, const char *format, ...);

/* `return FAIL(err, ERROR_LIMIT, "...")` sets the error, with an empty path, and returns false. */
#define FAIL(...) (error_set(__VA_ARGS__), false)

/* Replaces each byte that is not part of a UTF-8 character with '?'. */
void text_make_valid(char *text);
