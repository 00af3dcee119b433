/* The walker that reads JSON into structs by the tables of field.h. */
#pragma once

#include "protocol/field.h"

/* `holder` is the struct that the field's offsets are counted from. */
bool field_read(struct field_reader *reader, const struct field *field, const cJSON *json,
                void *holder);

/* Sets every default. `target` must be zeroed. */
void record_init(const struct record *record, void *target);

/* Copies the fields that `changes` gives, and resets those that they exclude. Each field of the
 * record has a `given` flag or is a pointer. */
void record_merge(const struct record *record, void *target, const void *changes);
