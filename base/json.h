/* JSON text to cJSON, without the inputs that cJSON would silently misread. Any thread. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

#include <cjson/cJSON.h>

/* Parses one value from `text`, which need not end in a NUL and may start with a byte-order mark.
 * Refuses trailing text, \u0000, invalid UTF-8 and UTF-16 with `code` and a message that has the
 * line, the column and the likely cause, and nesting beyond `max_nesting` with ERROR_LIMIT.
 * Duplicate keys and infinite numbers are the caller's to find, since it knows their path.
 * Returns NULL on failure; free the result with cJSON_Delete. */
cJSON *json_parse(struct bytes text, unsigned max_nesting, enum error_code code, struct error *err);

/* The same, and faster for a large text: the contents of the root's grandchildren live in `arena`,
 * and must not be changed. */
cJSON *json_parse_into(struct arena *arena, struct bytes text, unsigned max_nesting,
                       enum error_code code, struct error *err);

/* As json_parse, for a model's JSON, where \u0000 ends its string: converters keep the
 * "name\0\1class" of binary FBX files. Fails with bad_asset. */
cJSON *json_parse_asset(struct bytes text, unsigned max_nesting, struct error *err);
