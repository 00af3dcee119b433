/* The TCP protocol's framing: bytes to lines and payloads, and a line to a request. No I/O, and
 * the result does not depend on how the bytes were cut up. Any thread. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "protocol/limits.h"

#include <stdbool.h>

/* A zeroed reader with `longest_line` set is ready. */
struct message_reader {
    size_t longest_line;   /* may be changed between calls */
    uint64_t payload_left; /* set it after a line that announces a payload */
    struct buffer line;    /* without its newline */
    bool skipping;         /* the rest of a line that was too long */
};

enum message_event {
    MESSAGE_INCOMPLETE, /* all of the input is used up */
    MESSAGE_LINE,       /* `line` is whole and not blank */
    MESSAGE_TOO_LONG,   /* `line` has the start of one; its rest will be skipped */
    MESSAGE_PAYLOAD,    /* `piece` is the next part of the payload, and points into the input */
};

/* Takes bytes from the front of `input` until something happens. After MESSAGE_LINE and
 * MESSAGE_TOO_LONG, release or take `line` before the next call. */
enum message_event message_read(struct message_reader *reader, struct bytes *input,
                                struct bytes *piece);

enum request_op { OP_RENDER, OP_ASK, OP_PUT, OP_CANCEL, OP_STATUS, OP_AUTH, OP_WATCH };

enum question_kind {
    QUESTION_NONE,
    QUESTION_PLAN,
    QUESTION_INFO,
    QUESTION_OUTLINE,
    QUESTION_PICK,
    QUESTION_MESH
};

/* What OP_ASK wants to know about one frame of a job, in place of its images. Each kind is an "op"
 * of its own, and goes to the worker as a job does. */
struct question {
    enum question_kind kind;
    uint64_t frame;
    uint64_t of;                       /* the id of QUESTION_MESH */
    uint64_t x, y;                     /* the pixel of QUESTION_PICK */
    char view[LONGEST_IMAGE_NAME + 1]; /* and its camera; empty for the first */
};

/* Fails if no camera can have so long a name. NULL stands for the first camera. */
bool question_set_view(struct question *question, const char *name, struct error *err);

/* Its "op", and the member of `done` that holds the answer. */
const char *question_name(enum question_kind kind);
/* QUESTION_NONE if there is none of this name. */
enum question_kind question_named(const char *name);

enum { SHA256_HEX_LENGTH = 64, LONGEST_WATCH_KEY = 64 };

struct request {
    enum request_op op;
    char *id; /* as JSON, spelt the same for equal ids; NULL if there is none */
    uint64_t payload_bytes;
    bool framing_lost; /* there is a payload, but its length is unknown */
    struct bytes job;  /* points into the line, and may yet be malformed */
    struct question question;
    uint64_t first_frame; /* of OP_RENDER */
    char sha256[SHA256_HEX_LENGTH + 1];
    char *token;
    char watch[LONGEST_WATCH_KEY + 1]; /* shared by the versions of one job; may be empty */
    char *fault;                       /* why a watcher cannot send its job, or NULL */
};

/* Parses all of a line but its job, whose tree would be 40 times the size of its text. Even on
 * failure it fills in `id`, `payload_bytes` and `framing_lost` as far as the line shows them, so
 * it also serves for the start of a line. Release the request either way. */
bool request_parse(struct request *request, struct bytes line, struct error *err);

void request_release(struct request *request);

/* Whether this line, or start of a line, opens an HTTP request. */
bool message_is_http(struct bytes line);

/* Copies a SHA-256 in lower case. Returns false if `text` is not one. */
bool sha256_from_text(char hex[SHA256_HEX_LENGTH + 1], const char *text);

/* For sorting and searching hashes as text, or structs that start with one. */
int sha256_compare(const void *a, const void *b);

struct bytes skip_byte_order_mark(struct bytes text);
