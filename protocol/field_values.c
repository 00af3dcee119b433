#include "protocol/field_values.h"

#include "protocol/field_messages.h"
#include "protocol/job.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct field any_number = {.kind = FIELD_NUMBER};

bool field_check_limit(struct field_reader *reader, const struct field *field, double amount)
{
    if (!field->limit)
        return true;
    uint64_t limit = *(const uint64_t *)((const char *)reader->limits + field->limit_offset);
    return amount <= (double)limit ||
           REFUSE_LIMIT(reader, NULL, "%.15g%s past the limit of %" PRIu64 " (%s)", amount,
                        field->kind == FIELD_INT ? " is" : " entries are", limit, field->limit);
}

bool field_check_room(struct field_reader *reader, size_t bytes)
{
    uint64_t limit = reader->limits->parsed_job_bytes;
    return reader->arena->bytes + bytes <= limit ||
           REFUSE_LIMIT(reader, NULL,
                        "the job takes more than %" PRIu64 " bytes once parsed (parsed_job_bytes)",
                        limit);
}

static bool refuse_number(struct field_reader *reader, const struct field *field, double number)
{
    return REFUSE(reader, NULL, "expected %s, not %.15g", field_describe(field).text, number);
}

static bool check_finite(struct field_reader *reader, double number)
{
    return isfinite(number) || REFUSE(reader, NULL, "the number is not finite");
}

static bool read_number(struct field_reader *reader, const struct field *field, const cJSON *json,
                        double *value)
{
    if (!cJSON_IsNumber(json))
        return field_refuse_type(reader, field, json);
    *value = json->valuedouble;
    if (!check_finite(reader, *value))
        return false;
    if (fabs(*value) > LARGEST_NUMBER)
        return REFUSE(reader, NULL, "%g is too large: numbers lie between -%g and %g", *value,
                      LARGEST_NUMBER, LARGEST_NUMBER);
    if (field->min == SMALLEST_POSITIVE && *value > 0 && *value < field->min)
        return REFUSE(reader, NULL, "%g is too small: the least is %g", *value, field->min);
    return !field->bounded || (*value >= field->min && *value <= field->max) ||
           refuse_number(reader, field, *value);
}

static bool read_int(struct field_reader *reader, const struct field *field, double number,
                     int *value)
{
    if (!check_finite(reader, number) || !field_check_limit(reader, field, number))
        return false;
    bool fits = field->bounded && number >= field->min && number <= field->max;
    for (const int *allowed = field->allowed; allowed && *allowed; allowed++)
        fits |= number == *allowed;
    if (!fits || number != floor(number))
        return refuse_number(reader, field, number);
    if (number > INT_MAX)
        return REFUSE(reader, NULL, "%.15g is too large", number);
    *value = (int)number;
    return true;
}

static bool read_enum(struct field_reader *reader, const struct field *field, const char *text,
                      int *value)
{
    for (*value = 0; field->names[*value]; ++*value)
        if (strcasecmp(field->names[*value], text) == 0)
            return true;
    return field_refuse_name(reader, field->key, text, field->names, (size_t)*value);
}

static bool read_text(struct field_reader *reader, const struct field *field, const char *text,
                      const char **value)
{
    if (!text[0])
        return REFUSE(reader, NULL, "is empty; expected %s", field_describe(field).text);
    if (field->kind == FIELD_FILE)
        string_set_add(reader->files, text);
    *value = arena_strdup(reader->arena, text);
    return true;
}

/* `values` has room for the whole list. */
static bool read_each_number(struct field_reader *reader, const struct field *each,
                             const cJSON *list, double *values)
{
    size_t index = 0;
    const cJSON *child;
    cJSON_ArrayForEach (child, list) {
        field_enter(reader, NULL, index);
        if (!read_number(reader, each, child, &values[index++]))
            return false;
        field_leave(reader);
    }
    return true;
}

static bool refuse_length(struct field_reader *reader, const struct field *field, int length)
{
    return REFUSE(reader, NULL, "expected %s, not a list of %d", field_describe(field).text,
                  length);
}

static bool read_vector(struct field_reader *reader, const struct field *field, const cJSON *json,
                        double *value)
{
    int length = cJSON_IsArray(json) ? cJSON_GetArraySize(json) : 1;
    if (length != field->length && !(field->repeats && length == 1))
        return refuse_length(reader, field, length);
    if (!(cJSON_IsArray(json) ? read_each_number(reader, &any_number, json, value)
                              : read_number(reader, &any_number, json, value)))
        return false;
    for (int i = length; i < field->length; i++)
        value[i] = value[0];
    return true;
}

/* About the fixed X, then Y, then Z axis: the product qz qy qx. */
static void quaternion_from_degrees(double *value)
{
    double s[3], c[3];
    for (int i = 0; i < 3; i++)
        sincos(fmod(value[i], 720) * (M_PI / 360), &s[i], &c[i]);
    value[0] = s[0] * c[1] * c[2] - c[0] * s[1] * s[2];
    value[1] = c[0] * s[1] * c[2] + s[0] * c[1] * s[2];
    value[2] = c[0] * c[1] * s[2] - s[0] * s[1] * c[2];
    value[3] = c[0] * c[1] * c[2] + s[0] * s[1] * s[2];
}

static bool read_rotation(struct field_reader *reader, const struct field *field, const cJSON *json,
                          double *value)
{
    int count = cJSON_GetArraySize(json);
    if (count != 3 && count != 4)
        return refuse_length(reader, field, count);
    if (!read_each_number(reader, &any_number, json, value))
        return false;
    if (count == 3)
        quaternion_from_degrees(value);
    double length = hypot(hypot(value[0], value[1]), hypot(value[2], value[3]));
    if (length < SMALLEST_POSITIVE)
        return REFUSE(reader, NULL, "the quaternion is zero; no rotation is [0, 0, 0, 1]");
    for (int i = 0; i < 4; i++)
        value[i] /= length;
    return true;
}

static bool read_color_text(struct field_reader *reader, const struct field *field,
                            const char *text, double *value)
{
    if (field->names && strcasecmp(text, field->names[0]) == 0) {
        memset(value, 0, 4 * sizeof *value);
        return true;
    }
    size_t digits = text[0] == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 6 && digits != 8) || text[1 + digits])
        return REFUSE(reader, NULL,
                      "\"%.64s\" is not a colour: give \"#rrggbb\", \"#rrggbbaa\", or a list of 3 "
                      "or 4 numbers%s",
                      text, field->names ? ", or \"transparent\"" : "");
    for (size_t i = 0; i < digits / 2; i++) {
        double stored =
            (double)strtol((char[]){text[1 + 2 * i], text[2 + 2 * i], 0}, NULL, 16) / 255;
        double linear = stored <= 0.04045 ? stored / 12.92 : pow((stored + 0.055) / 1.055, 2.4);
        value[i] = i == 3 || stored == 1 ? stored : linear;
    }
    return true;
}

static bool read_color(struct field_reader *reader, const struct field *field, const cJSON *json,
                       double *value)
{
    value[3] = 1;
    if (cJSON_IsString(json))
        return read_color_text(reader, field, json->valuestring, value);
    int count = cJSON_GetArraySize(json);
    if (count != 3 && count != 4)
        return REFUSE(reader, NULL, "a colour is a list of 3 or 4 numbers, not of %d", count);
    if (!read_each_number(reader, &any_number, json, value))
        return false;
    for (int i = 0; i < count; i++) {
        if (value[i] >= 0 && value[i] <= (i < 3 ? field->max : 1))
            continue;
        field_enter(reader, NULL, (size_t)i);
        if (value[i] < 0)
            return REFUSE(reader, NULL, "a colour's component cannot be negative");
        return REFUSE(reader, NULL,
                      "expected a number from 0 to 1, not %.15g; for 0 to 255, write \"#rrggbb\"",
                      value[i]);
    }
    return true;
}

static bool read_rows(struct field_reader *reader, const cJSON *json, int length, double *values)
{
    const struct field row = {.kind = FIELD_VECTOR, .length = length};
    size_t index = 0;
    const cJSON *child;
    cJSON_ArrayForEach (child, json) {
        field_enter(reader, NULL, index);
        if (!cJSON_IsArray(child))
            return field_refuse_type(reader, &row, child);
        if (!read_vector(reader, &row, child, values + index++ * (size_t)length))
            return false;
        field_leave(reader);
    }
    return true;
}

static bool read_matrix(struct field_reader *reader, const struct field *field, const cJSON *json,
                        double *value)
{
    if (cJSON_GetArraySize(json) != 4)
        return refuse_length(reader, field, cJSON_GetArraySize(json));
    if (!read_rows(reader, json, 4, value))
        return false;
    for (int i = 12; i < 16; i++) {
        /* An inverse computed in floats is not exact. */
        if (fabs(value[i] - (i == 15)) > 1e-5)
            return REFUSE(reader, NULL,
                          "the last row must be [0, 0, 0, 1], with the translation in the last "
                          "column; is the matrix transposed?");
        value[i] = i == 15;
    }
    return true;
}

static bool read_numbers(struct field_reader *reader, const cJSON *json, struct job_array *array)
{
    bool nested = cJSON_IsArray(json->child);
    array->row_length = nested ? cJSON_GetArraySize(json->child) : 0;
    if (nested && !array->row_length) {
        field_enter(reader, NULL, 0);
        return REFUSE(reader, NULL, "the row is empty");
    }
    /* Counted and not multiplied, so that one long first row cannot ask for much memory. */
    const cJSON *child;
    array->count = 0;
    cJSON_ArrayForEach (child, json)
        array->count += nested ? (size_t)cJSON_GetArraySize(child) : 1;
    if (!field_check_room(reader, array->count * sizeof(double)))
        return false;
    double *values = ARENA_NEW(reader->arena, double, array->count);
    array->values = values;
    return nested ? read_rows(reader, json, array->row_length, values)
                  : read_each_number(reader, &any_number, json, values);
}

bool field_read_value(struct field_reader *reader, const struct field *field, const cJSON *json,
                      void *value)
{
    switch (field->kind) {
    case FIELD_BOOL:
        *(bool *)value = cJSON_IsTrue(json);
        return true;
    case FIELD_INT:
        return read_int(reader, field, json->valuedouble, value);
    case FIELD_NUMBER:
        return read_number(reader, field, json, value);
    case FIELD_ENUM:
        return read_enum(reader, field, json->valuestring, value);
    case FIELD_TEXT:
    case FIELD_FILE:
        return read_text(reader, field, json->valuestring, value);
    case FIELD_VECTOR:
        return read_vector(reader, field, json, value);
    case FIELD_ROTATION:
        return read_rotation(reader, field, json, value);
    case FIELD_COLOR:
        return read_color(reader, field, json, value);
    case FIELD_MATRIX:
        return read_matrix(reader, field, json, value);
    default:
        return read_numbers(reader, json, value);
    }
}
