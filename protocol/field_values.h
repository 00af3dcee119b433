/* Reads the kinds of field before FIELD_RECORD. */
#pragma once

#include "protocol/field.h"

bool field_read_value(struct field_reader *reader, const struct field *field, const cJSON *json,
                      void *value);

/* Fails with ERROR_LIMIT if the field has a limit and `amount` is past it. */
bool field_check_limit(struct field_reader *reader, const struct field *field, double amount);

/* Fails with ERROR_LIMIT unless the arena may grow by `bytes`. */
bool field_check_room(struct field_reader *reader, size_t bytes);
