#include "renderer/object_list.h"

#include "base/decimal.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static void add_text(struct buffer *text, const char *more)
{
    buffer_append(text, more, strlen(more));
}

static void add_number(struct buffer *text, const char *before, double number)
{
    char digits[DECIMAL_BYTES];
    add_text(text, before);
    buffer_append(text, digits, decimal_print(digits, number));
}

static void add_point(struct buffer *text, const char *before, struct vec3 point)
{
    add_number(text, before, point.x);
    add_number(text, ",", point.y);
    add_number(text, ",", point.z);
}

static void add_string(struct buffer *text, const char *string)
{
    const cJSON item = {.type = cJSON_String, .valuestring = (char *)string};
    char *quoted = cJSON_PrintUnformatted(&item);
    if (!quoted)
        memory_exhausted();
    add_text(text, quoted);
    free(quoted);
}

void object_list_add(struct object_list *list, const struct job_object *object, struct box bounds,
                     const size_t *index)
{
    struct buffer *text = &list->text;
    add_number(text, text->size ? ",{\"id\":" : "[{\"id\":", object->id.value);
    add_text(text, ",\"name\":");
    if (object->name)
        add_string(text, object->name);
    else
        add_text(text, "null");
    if (box_is_empty(bounds)) {
        add_text(text, ",\"bounds\":null");
    } else {
        add_point(text, ",\"bounds\":[[", bounds.min);
        add_point(text, "],[", bounds.max);
        add_text(text, "]]");
    }
    if (index)
        add_number(text, ",\"index\":", (double)*index);
    add_text(text, "}");
}

cJSON *object_list_finish(struct object_list *list)
{
    add_text(&list->text, list->text.size ? "]" : "[]");
    *buffer_extend(&list->text, 1) = '\0';
    cJSON *item = cJSON_CreateRaw((const char *)list->text.data);
    buffer_release(&list->text);
    return item;
}
