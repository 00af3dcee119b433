#include "renderer/assets/models/urdf/xml.h"

#include "base/memory.h"
#include "renderer/assets/models/content.h"

#include <expat.h>
#include <limits.h>
#include <string.h>
#include <unistr.h>

struct reading {
    struct loader *loader;
    XML_Parser parser;
    struct xml_document *document;
    struct element *open;
    bool complete;
};

/* Turns everything from each `start` to its `end` into blanks, so that lines keep their numbers. */
static void blank_out(struct buffer *text, const char *start, const char *end)
{
    uint8_t *at = text->data, *limit = text->data + text->size;
    while ((at = memmem(at, limit - at, start, strlen(start)))) {
        uint8_t *inside = at + strlen(start);
        const uint8_t *last = memmem(inside, limit - inside, end, strlen(end));
        if (!last)
            return;
        for (; at < last + strlen(end); at++)
            *at = *at == '\n' || *at == '\r' ? *at : ' ';
    }
}

/* ROS reads URDF with TinyXML, so files in use have what XML forbids: "--" in a comment, a licence
 * before the declaration, and an encoding other than the declared one. Returns the real one. */
static const char *tidy(struct buffer *text)
{
    struct bytes content = buffer_view(text);
    if (bytes_start_with(content, "\xff\xfe") || bytes_start_with(content, "\xfe\xff"))
        return "UTF-16";
    blank_out(text, "<!--", "-->");
    blank_out(text, "<?xml", "?>");
    if (bytes_start_with(content, "\xef\xbb\xbf"))
        memset(text->data, ' ', 3);
    return u8_check(text->data, text->size) ? "ISO-8859-1" : "UTF-8";
}

static void open_element(void *context, const char *name, const char **attributes)
{
    struct reading *reading = context;
    struct arena *arena = &reading->loader->scratch;
    size_t count = 0, bytes = sizeof(struct element) + strlen(name);
    for (; attributes[count]; count++)
        bytes += strlen(attributes[count]) + 4 * sizeof(char *);
    if (!loader_charge_scratch(reading->loader, "", (double)bytes)) {
        XML_StopParser(reading->parser, XML_FALSE);
        return;
    }
    struct element *element = ARENA_NEW(arena, struct element, 1), *parent = reading->open;
    *element = (struct element){.name = arena_strdup(arena, name),
                                .attributes = ARENA_NEW(arena, const char *, count + 1),
                                .line = XML_GetCurrentLineNumber(reading->parser),
                                .parent = parent};
    for (size_t i = 0; i < count; i++)
        element->attributes[i] = arena_strdup(arena, attributes[i]);
    if (parent) {
        *(parent->child ? &parent->last_child->next : &parent->child) = element;
        parent->last_child = element;
    } else {
        reading->document->root = element;
    }
    if (!reading->document->first_macro && strncmp(name, "xacro:", 6) == 0)
        reading->document->first_macro = element;
    reading->open = element;
}

static void close_element(void *context, const char *name)
{
    (void)name;
    struct reading *reading = context;
    if (reading->loader->failed)
        return;
    reading->open = reading->open->parent;
    reading->complete = !reading->open;
    if (reading->complete) /* whatever follows the root is ignored */
        XML_StopParser(reading->parser, XML_FALSE);
}

bool xml_read(struct loader *loader, struct buffer *content, struct xml_document *document)
{
    *document = (struct xml_document){0};
    if (content->size > INT_MAX)
        return LOADER_FAIL(loader, ERROR_LIMIT, "", "an XML file may have at most 2 GiB");
    XML_Parser parser = XML_ParserCreate(tidy(content));
    if (!parser)
        memory_exhausted();
    struct reading reading = {.loader = loader, .parser = parser, .document = document};
    XML_SetUserData(parser, &reading);
    XML_SetElementHandler(parser, open_element, close_element);
    XML_Parse(parser, (const char *)content->data, (int)content->size, XML_TRUE);
    enum XML_Error fault = XML_GetErrorCode(parser);
    if (!reading.complete)
        loader_set_error(loader, ERROR_BAD_ASSET, "", "line %lu: is not valid XML: %s",
                         (unsigned long)XML_GetCurrentLineNumber(parser),
                         fault == XML_ERROR_NO_ELEMENTS && reading.open ? "it is cut short"
                                                                        : XML_ErrorString(fault));
    XML_ParserFree(parser);
    return !loader->failed;
}

const char *element_attribute(const struct element *element, const char *name)
{
    for (size_t i = 0; element && element->attributes[i]; i += 2)
        if (strcmp(element->attributes[i], name) == 0)
            return element->attributes[i + 1];
    return NULL;
}

static const struct element *first_named(const struct element *element, const char *name)
{
    while (element && strcmp(element->name, name) != 0)
        element = element->next;
    return element;
}

const struct element *element_child(const struct element *element, const char *name)
{
    return element ? first_named(element->child, name) : NULL;
}

const struct element *element_next(const struct element *element)
{
    return element ? first_named(element->next, element->name) : NULL;
}
