/* Just enough of XML to walk the tags of a text that ends in a NUL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct xml_tag {
    const char *start, *end; /* its "<" and its ">" */
};

/* Moves to the first tag after tag->end, past comments. Returns false if there is none. */
bool xml_next_tag(struct xml_tag *tag);

/* `name` may start with a slash. */
bool xml_tag_is(struct xml_tag tag, const char *name);

struct xml_value {
    const char *text; /* NULL if there is no such attribute */
    int length;
};

/* Without the "#" that makes an id a link. */
struct xml_value xml_attribute(struct xml_tag tag, const char *name);

bool xml_value_is(struct xml_value value, const char *text);
