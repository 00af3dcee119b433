/* An XML file as a tree of elements, without its text. Expat reads it. */
#pragma once

#include "renderer/assets/models/loader.h"

struct element {
    const char *name;
    const char **attributes; /* name, value, name, value, NULL */
    unsigned long line;
    struct element *parent, *child, *last_child, *next;
};

struct xml_document {
    const struct element *root;
    const struct element *first_macro; /* of xacro; or NULL */
};

/* The elements live in the loader's scratch arena. Rewrites `content`. */
bool xml_read(struct loader *loader, struct buffer *content, struct xml_document *document);

/* These take NULL for an element, and give NULL if there is none. */
const char *element_attribute(const struct element *element, const char *name);
const struct element *element_child(const struct element *element, const char *name);
/* The next of its parent's children with its name. */
const struct element *element_next(const struct element *element);

#define FOR_CHILDREN(each, parent, name)                                   \
    for (const struct element *(each) = element_child(parent, name); each; \
         (each) = element_next(each))
