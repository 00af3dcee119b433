#include "base/json_text.h"

#include "base/decimal.h"
#include "base/memory.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

void json_add_text(struct buffer *text, const char *more)
{
    buffer_append(text, more, strlen(more));
}

void json_add_number(struct buffer *text, const char *before, double number)
{
    char digits[DECIMAL_BYTES];
    json_add_text(text, before);
    if (isfinite(number))
        buffer_append(text, digits, decimal_print(digits, number));
    else
        json_add_text(text, "null");
}

void json_add_string(struct buffer *text, const char *before, const char *string)
{
    json_add_text(text, before);
    if (!string) {
        json_add_text(text, "null");
        return;
    }
    const cJSON item = {.type = cJSON_String, .valuestring = (char *)string};
    char *quoted = cJSON_PrintUnformatted(&item);
    if (!quoted)
        memory_exhausted();
    json_add_text(text, quoted);
    free(quoted);
}

static void add_point(struct buffer *text, const char *before, struct vec3 point)
{
    json_add_number(text, before, point.x);
    json_add_number(text, ",", point.y);
    json_add_number(text, ",", point.z);
}

void json_add_box(struct buffer *text, const char *before, struct box box)
{
    json_add_text(text, before);
    if (box_is_empty(box)) {
        json_add_text(text, "null");
        return;
    }
    add_point(text, "[[", box.min);
    add_point(text, "],[", box.max);
    json_add_text(text, "]]");
}
