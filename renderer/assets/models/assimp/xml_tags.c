#include "renderer/assets/models/assimp/xml_tags.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

bool xml_next_tag(struct xml_tag *tag)
{
    const char *start = strchr(tag->end, '<');
    while (start && strncmp(start, "<!--", 4) == 0) {
        start = strstr(start, "-->");
        start = start ? strchr(start, '<') : NULL;
    }
    const char *end = start ? strchr(start, '>') : NULL;
    if (end)
        *tag = (struct xml_tag){start, end};
    return end;
}

bool xml_tag_is(struct xml_tag tag, const char *name)
{
    return strncmp(tag.start + 1, name, strlen(name)) == 0 &&
           strchr(" \t\r\n/>", tag.start[1 + strlen(name)]);
}

struct xml_value xml_attribute(struct xml_tag tag, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = tag.start; (at = memmem(at, tag.end - at, name, length)); at += length) {
        const char *value = at + length + 2;
        if (!isspace((unsigned char)at[-1]) || at[length] != '=' || value >= tag.end)
            continue;
        const char *quote = memchr(value, value[-1], tag.end - value);
        if (!quote || quote - value > INT_MAX)
            break;
        value += value < quote && *value == '#';
        return (struct xml_value){value, (int)(quote - value)};
    }
    return (struct xml_value){0};
}

bool xml_value_is(struct xml_value value, const char *text)
{
    return value.text && (size_t)value.length == strlen(text) &&
           memcmp(value.text, text, value.length) == 0;
}
