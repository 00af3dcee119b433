#include "base/string_set.h"

#include "base/error.h"
#include "base/memory.h"

#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WARNINGS = 100 };

struct member {
    const char *text;
    size_t place;
    char storage[];
};

static int compare_members(const void *a, const void *b)
{
    return strcmp(((const struct member *)a)->text, ((const struct member *)b)->text);
}

bool string_set_find(const struct string_set *set, const char *text, size_t *place)
{
    struct member **found = tfind(&(struct member){.text = text}, &set->tree, compare_members);
    if (found && place)
        *place = (*found)->place;
    return found;
}

size_t string_set_add(struct string_set *set, const char *text)
{
    size_t place;
    if (string_set_find(set, text, &place))
        return place;
    size_t size = strlen(text) + 1;
    struct member *member = memory_zeroed(1, sizeof *member + size);
    member->text = memcpy(member->storage, text, size);
    member->place = set->count;
    if (!tsearch(member, &set->tree, compare_members))
        memory_exhausted();
    set->items = memory_reserve(set->items, &set->capacity, set->count + 1, sizeof *set->items);
    set->items[set->count] = member->storage;
    return set->count++;
}

void warnings_add(struct string_set *warnings, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    text_make_valid(text);
    bool fits = warnings->count < MOST_WARNINGS || string_set_find(warnings, text, NULL);
    string_set_add(warnings, fits ? text : "further warnings are left out");
}

void string_set_release(struct string_set *set)
{
    tdestroy(set->tree, free);
    free(set->items);
    *set = (struct string_set){0};
}
