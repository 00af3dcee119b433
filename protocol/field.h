/* Tables that describe JSON. They give the parser (field_read.h), the defaults, the errors, the
 * JSON Schema and the reference. Any thread. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/string_set.h"
#include "protocol/limits.h"

#include <cjson/cJSON.h>

/* The squares of both are still normal floats. */
#define LARGEST_NUMBER 1e18
#define SMALLEST_POSITIVE 1e-18

/* Each with what it is stored as. */
enum field_kind {
    FIELD_BOOL,     /* bool */
    FIELD_INT,      /* int */
    FIELD_NUMBER,   /* double */
    FIELD_ENUM,     /* int: the place in `names` */
    FIELD_TEXT,     /* const char *, never empty */
    FIELD_FILE,     /* the same, and noted in the reader's `files` */
    FIELD_VECTOR,   /* double[length] */
    FIELD_ROTATION, /* double[4]: a unit quaternion */
    FIELD_COLOR,    /* double[4]: linear RGBA */
    FIELD_MATRIX,   /* double[4][4]: affine */
    FIELD_NUMBERS,  /* struct job_array */
    FIELD_RECORD,   /* the record's struct, or a pointer to it if `boxed` */
    FIELD_LIST,     /* a pointer to the items, and their count */
    FIELD_MAP,      /* the same, from an object whose keys the user chose */
};

struct field_reader;

/* `target` is described where the hook is declared. For a member of a map, json->string is its
 * key. Errors and warnings are relative to `json`. */
typedef bool field_hook(struct field_reader *reader, const cJSON *json, void *target);

/* A member that only some structs have. */
struct field_slot {
    bool present;
    size_t offset;
};

struct field {
    const char *key, *doc;
    enum field_kind kind;
    int length;                    /* of a vector */
    const struct field *otherwise; /* another form, for another JSON type */

    size_t offset, size;            /* of the value; with a size of 0 it is only checked */
    struct field_slot given, count; /* a bool; a size_t */

    double initial[4];  /* the default, for the kinds up to FIELD_COLOR */
    const char *absent; /* the default in words, where `initial` does not say it */

    bool required, nullable;
    bool bounded; /* by min and max, beyond LARGEST_NUMBER */
    bool boxed;
    bool repeats;  /* one number may stand for a whole vector */
    bool nonempty; /* a list */
    bool merges;   /* under a record with `start`, it is changed and not replaced */
    double min, max;
    const int *allowed;       /* the only whole numbers, ending with 0 */
    const char *const *names; /* of an enum, or of the colour that is all zeros; ends with NULL */
    const char *pattern;      /* for the schema: what `check` demands of text */
    const char *noun;         /* what text stands for, such as "a material's name" */
    const char *limit;        /* the member of struct limits that caps a number or a list */
    size_t limit_offset;
    const struct record *record;
    const struct field *item; /* of a list or map */
    size_t item_size;

    /* Fields in one group, on different sides, exclude each other. Group 0 is no group. */
    int group, side;
    /* If not 0, a bit for each value of the record's first field, an enum, that this field has an
     * effect with. With another value it is an error if `strict`, and else a warning. */
    unsigned only_for;
    bool strict;
    bool (*only_if)(int value); /* the same, for an enum that is a table's rows */

    field_hook *read; /* replaces the kind's own; `target` is the value */
    /* Of a record: fills in the struct that the JSON then changes. What a given field excludes goes
     * back to its default. */
    field_hook *start;
    field_hook *check; /* afterwards; `target` is the struct that holds the value */
};

enum { MOST_FIELDS = 80 };

/* An object with fixed keys. Its fields are read in the table's order. */
struct record {
    const char *name, *title;
    const struct field *fields;
    size_t field_count, size;
    struct field_slot path; /* a const char * that gets the object's JSON path */
    int required_group;     /* one field of this group must be given */
    int shorthand;          /* text may stand for this many first fields, joined by colons */
    field_hook *check;      /* `target` is the record's struct */
};

struct field_step {
    const char *key; /* NULL in a list */
    size_t index;
};

struct field_reader {
    struct arena *arena;
    const struct limits *limits;
    struct string_set *files, *warnings;
    struct error *err;
    void *context; /* for the hooks */

    struct field_step steps[16]; /* the tables are not recursive, and nest less deep than this */
    int depth;
    int shorthand_depth; /* if not 0, the steps after it are not in the user's text */
};

static inline bool field_is_conditional(const struct field *field)
{
    return field->only_for || field->only_if;
}

/* Whether a conditional field has an effect with this value of the record's first field. */
static inline bool field_applies(const struct field *field, int value)
{
    return field->only_if ? field->only_if(value) : field->only_for >> value & 1;
}

static inline bool fields_exclude(const struct field *a, const struct field *b)
{
    return a->group && a->group == b->group && a->side != b->side;
}
