/* A PLY file's header, and the numbers after it. */
#pragma once

#include "renderer/assets/models/loader.h"

enum ply_type {
    PLY_NONE,
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_FLOAT,
    PLY_DOUBLE,
    PLY_TYPE_COUNT
};

struct ply_property {
    const char *name;
    enum ply_type type, length_type; /* the second is PLY_NONE unless this is a list */
    int role;                        /* the caller's */
    struct ply_property *next;
};

struct ply_element {
    const char *name;
    size_t count;
    struct ply_property *properties;
    struct ply_element *next;
};

struct ply_file {
    struct loader *loader;
    const uint8_t *at, *end;
    bool ascii, big_endian;
    struct ply_element *elements;
    struct buffer textures;       /* of const char *; the caller releases it */
    size_t row_count, line_count; /* of text; the second leaves out blank lines */
    bool has_extra_values;

    const struct ply_element *element; /* where the caller is, for messages */
    size_t row;
};

/* Reads the header, and checks that the rest is long enough for its counts. A NUL must follow
 * `content`. */
bool ply_open(struct ply_file *ply, struct loader *loader, struct bytes content);

/* The next number; 0 after a failure. */
double ply_number(struct ply_file *ply, enum ply_type type);

/* After a row that began at `start`. In text, the next starts on a new line if the file has one
 * for each. */
bool ply_end_row(struct ply_file *ply, const uint8_t *start);

/* The length of a list, which the rest of the file has room for. */
size_t ply_list_length(struct ply_file *ply, const struct ply_property *property);

#define PLY_FAIL(ply, format, ...)                                                           \
    LOADER_FAIL((ply)->loader, ERROR_BAD_ASSET, "", "%s %zu: " format, (ply)->element->name, \
                (ply)->row, __VA_ARGS__)
