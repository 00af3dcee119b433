/* What a format's file gives to encode.c, which divides an image into strips of rows and spreads
 * them over the threads. Private to this folder. */
#pragma once

#include "renderer/encode/samples.h"

/* A file in the making. */
struct draft {
    const struct encode_request *request;
    size_t strip_count;
    struct buffer file;
    void *state; /* the encoder's own; free() is called on it in the end */
};

struct strip {
    size_t index;
    int first_row, rows;
    struct levels levels; /* for samples_convert_row */
};

struct encoder {
    void (*begin)(struct draft *draft); /* may be NULL */
    /* On many threads at once, in any order. Returns false if samples_convert_row did. */
    bool (*write_strip)(struct draft *draft, const struct strip *strip);
    /* Once, after the last strip. May be NULL. */
    void (*finish)(struct draft *draft);
    bool undivided; /* its library takes the rows in order, so the image is one strip */
};

#define X(id, name, ...) extern const struct encoder name##_encoder;
FORMATS(X)
#undef X
