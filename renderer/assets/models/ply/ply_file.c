#include "renderer/assets/models/ply/ply_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_WORDS = 5, MAX_HEADER_LINES = 65536 };

static const struct {
    const char *name, *sized_name;
    size_t bytes;
} types[PLY_TYPE_COUNT] = {
    [PLY_INT8] = {"char", "int8", 1},      [PLY_UINT8] = {"uchar", "uint8", 1},
    [PLY_INT16] = {"short", "int16", 2},   [PLY_UINT16] = {"ushort", "uint16", 2},
    [PLY_INT32] = {"int", "int32", 4},     [PLY_UINT32] = {"uint", "uint32", 4},
    [PLY_FLOAT] = {"float", "float32", 4}, [PLY_DOUBLE] = {"double", "float64", 8},
};

struct header {
    struct ply_file *ply;
    struct ply_element **next_element;
    struct ply_property **next_property; /* NULL before the first element */
    bool has_format, ended;
};

static enum ply_type find_type(const char *name)
{
    for (int type = PLY_INT8; type < PLY_TYPE_COUNT; type++)
        if (strcmp(name, types[type].name) == 0 || strcmp(name, types[type].sized_name) == 0)
            return type;
    return PLY_NONE;
}

static bool add_element(struct header *header, const char *const *words)
{
    char *end;
    unsigned long long count = strtoull(words[2], &end, 10);
    if (!isdigit((unsigned char)words[2][0]) || *end)
        return false;
    struct ply_element *element = ARENA_NEW(&header->ply->loader->scratch, struct ply_element, 1);
    *element = (struct ply_element){.name = words[1], .count = count};
    *header->next_element = element;
    header->next_element = &element->next;
    header->next_property = &element->properties;
    return true;
}

static bool add_property(struct header *header, const char *const *words)
{
    bool list = strcmp(words[1], "list") == 0;
    struct ply_property *property =
        ARENA_NEW(&header->ply->loader->scratch, struct ply_property, 1);
    property->length_type = list ? find_type(words[2]) : PLY_NONE;
    property->type = find_type(words[list ? 3 : 1]);
    property->name = words[list ? 4 : 2];
    if (!header->next_property || !property->type || (list && !property->length_type))
        return false;
    *header->next_property = property;
    header->next_property = &property->next;
    return true;
}

/* What follows `word` and the blanks round it, or NULL if the text starts otherwise. */
static char *after_word(char *text, const char *word)
{
    text += strspn(text, " \t");
    if (strncasecmp(text, word, strlen(word)) != 0 || !isblank((unsigned char)text[strlen(word)]))
        return NULL;
    return text + strlen(word) + strspn(text + strlen(word), " \t");
}

static bool read_texture(struct ply_file *ply, char *line)
{
    char *comment = after_word(line, "comment");
    char *name = comment ? after_word(comment, "TextureFile") : NULL;
    if (!name)
        return false;
    if (*name == '"')
        *strchrnul(++name, '"') = '\0';
    buffer_append(&ply->textures, &name, sizeof name);
    return true;
}

static bool read_line(struct header *header, char *line)
{
    struct ply_file *ply = header->ply;
    if (read_texture(ply, line))
        return true;
    const char *words[MAX_WORDS];
    char *rest = NULL;
    for (int i = 0; i < MAX_WORDS; i++) {
        const char *word = strtok_r(i ? NULL : line, " \t", &rest);
        words[i] = word ? word : "";
    }
    if (strcmp(words[0], "element") == 0)
        return add_element(header, words);
    if (strcmp(words[0], "property") == 0)
        return add_property(header, words);
    if (strcmp(words[0], "format") == 0) {
        ply->ascii = strcmp(words[1], "ascii") == 0;
        ply->big_endian = strcmp(words[1], "binary_big_endian") == 0;
        header->has_format = true;
        return ply->ascii || ply->big_endian || strcmp(words[1], "binary_little_endian") == 0;
    }
    header->ended = strcmp(words[0], "end_header") == 0;
    /* The rest are comments, with or without their keyword, unless they look like damaged lines. */
    return !strcasestr(words[0], "element") && !strcasestr(words[0], "property");
}

/* Returns NULL if no whole line is left. Binary data may follow at once. */
static char *next_line(struct ply_file *ply, char line_end)
{
    const uint8_t *end = memchr(ply->at, line_end, ply->end - ply->at);
    if (!end)
        return NULL;
    size_t length = end - ply->at;
    while (length && isspace(ply->at[length - 1]))
        length--;
    char *line = memcpy(arena_alloc(&ply->loader->scratch, length + 1, 1), ply->at, length);
    ply->at = end + 1;
    return line;
}

/* The fewest bytes that a number takes; in text, a digit and a space. */
static size_t least_bytes(const struct ply_file *ply, enum ply_type type)
{
    return ply->ascii ? 2 : types[type].bytes;
}

static bool check_counts(const struct ply_file *ply)
{
    double needed = 0, left = (double)(ply->end - ply->at);
    for (const struct ply_element *element = ply->elements; element; element = element->next) {
        for (const struct ply_property *p = element->properties; p; p = p->next)
            needed += (double)element->count *
                      (double)least_bytes(ply, p->length_type ? p->length_type : p->type);
        if (needed > left + ply->ascii)
            return LOADER_FAIL(ply->loader, ERROR_BAD_ASSET, "",
                               "the file is truncated: its header promises %zu of \"%s\", but "
                               "only %.0f bytes follow",
                               element->count, element->name, left);
    }
    return true;
}

static void count_lines(struct ply_file *ply)
{
    for (const struct ply_element *element = ply->elements; element; element = element->next)
        ply->row_count += element->properties ? element->count : 0;
    const char *at = (const char *)ply->at;
    for (; *(at += strspn(at, " \t\r\n")); at += strcspn(at, "\r\n"))
        ply->line_count++;
}

bool ply_open(struct ply_file *ply, struct loader *loader, struct bytes content)
{
    *ply =
        (struct ply_file){.loader = loader, .at = content.data, .end = content.data + content.size};
    struct header header = {.ply = ply, .next_element = &ply->elements};
    bool only_cr = content.size > 4 && content.data[3] == '\r' && isalpha(content.data[4]);
    for (int number = 1; !header.ended; number++) {
        char *line = number <= MAX_HEADER_LINES ? next_line(ply, only_cr ? '\r' : '\n') : NULL;
        if (!line)
            return LOADER_FAIL(loader, ERROR_BAD_ASSET, "",
                               "the file is truncated: its PLY header has no end_header");
        if (!read_line(&header, line))
            return LOADER_FAIL(loader, ERROR_BAD_ASSET, "",
                               "line %d of the PLY header is not a valid %s line", number, line);
    }
    if (!header.has_format)
        return LOADER_FAIL(loader, ERROR_BAD_ASSET, "", "the PLY header has no format line");
    if (ply->ascii)
        count_lines(ply);
    return check_counts(ply);
}

static double binary_number(struct ply_file *ply, enum ply_type type)
{
    union {
        uint8_t bytes[8];
        int8_t int8;
        int16_t int16;
        int32_t int32;
        uint32_t uint32;
        float single;
        double wide;
    } value = {{0}};
    size_t size = types[type].bytes;
    for (size_t i = 0; i < size; i++)
        value.bytes[i] = ply->at[ply->big_endian ? size - 1 - i : i];
    ply->at += size;
    switch (type) {
    case PLY_INT8:
        return value.int8;
    case PLY_INT16:
        return value.int16;
    case PLY_INT32:
        return value.int32;
    case PLY_FLOAT:
        return value.single;
    case PLY_DOUBLE:
        return value.wide;
    default:
        return value.uint32;
    }
}

double ply_number(struct ply_file *ply, enum ply_type type)
{
    while (ply->ascii && isspace(*ply->at))
        ply->at++;
    if ((size_t)(ply->end - ply->at) < (ply->ascii ? 1 : types[type].bytes))
        return PLY_FAIL(ply, "the file is truncated: its header promises %zu", ply->element->count);
    if (!ply->ascii)
        return binary_number(ply, type);
    const char *text = (const char *)ply->at;
    char *end;
    double value = strtod(text, &end);
    if (end == text || (*end && !isspace((unsigned char)*end)))
        return PLY_FAIL(ply, "\"%.*s\" is not a number", (int)strcspn(text, " \t\r\n") % 64, text);
    ply->at = (const uint8_t *)end;
    return value;
}

bool ply_end_row(struct ply_file *ply, const uint8_t *start)
{
    if (!ply->ascii || ply->line_count < ply->row_count)
        return true;
    const char *first = (const char *)start + strspn((const char *)start, " \t\r\n");
    const char *at = (const char *)ply->at;
    /* With lines to spare, long rows may have been wrapped. */
    if (ply->line_count == ply->row_count && first + strcspn(first, "\r\n") < at)
        return PLY_FAIL(ply, "%s", "its line has fewer values than the header declares");
    at += strspn(at, " \t");
    size_t extra = strcspn(at, "\r\n");
    if (extra && !ply->has_extra_values)
        LOADER_WARN(ply->loader, "values that its header does not declare were left out");
    ply->has_extra_values |= extra > 0;
    ply->at = (const uint8_t *)at + extra;
    return true;
}

size_t ply_list_length(struct ply_file *ply, const struct ply_property *property)
{
    double length = ply_number(ply, property->length_type);
    if (!(length >= 0 &&
          length * (double)least_bytes(ply, property->type) <= (double)(ply->end - ply->at)))
        return PLY_FAIL(ply, "the file is truncated, or %s cannot have %g items", property->name,
                        length);
    return (size_t)length;
}
