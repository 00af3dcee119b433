/* Paths and words for errors, warnings and the reference. Where `key` is not NULL, it is a step
 * below the value being read. */
#pragma once

#include "protocol/field.h"

struct phrase {
    char text[512];
};

__attribute__((format(printf, 2, 3))) void phrase_add(struct phrase *phrase, const char *format,
                                                      ...);
/* Adds item `index` of `count` to a phrase such as "a, b or c". */
void phrase_add_choice(struct phrase *phrase, size_t index, size_t count, const char *text);

void field_enter(struct field_reader *reader, const char *key, size_t index);
void field_leave(struct field_reader *reader);
struct phrase field_path(const struct field_reader *reader, const char *key);

__attribute__((format(printf, 4, 5))) void field_error(struct field_reader *reader,
                                                       enum error_code code, const char *key,
                                                       const char *format, ...);
#define REFUSE(reader, ...) (field_error(reader, ERROR_INVALID_JOB, __VA_ARGS__), false)
#define REFUSE_LIMIT(reader, ...) (field_error(reader, ERROR_LIMIT, __VA_ARGS__), false)

/* Warns that the field "has no effect", followed by `circumstance`. */
void field_warn_unused(struct field_reader *reader, const char *key, const char *circumstance);

/* What the field takes, in all its forms, such as "a whole number from 1 to 9". */
struct phrase field_describe(const struct field *field);

/* Empty if there is none. */
struct phrase field_describe_default(const struct field *field);

/* The values of the record's first field that `field` is only for. */
struct phrase field_describe_only_for(const struct record *record, const struct field *field);

/* These three set the reader's error and return false. */
bool field_refuse_type(struct field_reader *reader, const struct field *field, const cJSON *json);
bool field_refuse_key(struct field_reader *reader, const struct record *record, const char *key);
/* `what` is a noun, such as "material". */
bool field_refuse_name(struct field_reader *reader, const char *what, const char *name,
                       const char *const *names, size_t count);

/* Of a list that ends with NULL. */
size_t names_count(const char *const *names);
