#include "renderer/assets/models/assimp/mtl.h"

#include "base/memory.h"
#include "renderer/assets/models/assimp/lines.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Put in place of the first option's dash, it makes assimp hand the options on with the name. */
enum { OPTIONS_MARK = '\1' };

static bool is_map(const char *line)
{
    static const char *const keywords[] = {"map_", "bump ", "norm "};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (strncasecmp(line, keywords[i], strlen(keywords[i])) == 0)
            return true;
    return false;
}

static const char *next_word(const char *text)
{
    text += strcspn(text, " \t");
    return text + strspn(text, " \t");
}

static bool is_word(const char *text, const char *word)
{
    return strcspn(text, " \t") == strlen(word) && strncasecmp(text, word, strlen(word)) == 0;
}

/* Reads up to `count` numbers, but never the last word, which belongs to the file's name. */
static const char *read_numbers(const char *text, float *values, int count)
{
    for (int i = 0; i < count; i++, text = next_word(text)) {
        char *end;
        float value = strtof(text, &end);
        if (end == text || (*end != ' ' && *end != '\t') || !isfinite(value))
            break;
        values[i] = value;
    }
    return text;
}

const char *import_map_options(const char *text, struct map_options *options)
{
    while (text[0] == OPTIONS_MARK || (text[0] == '-' && *next_word(text))) {
        const char *name = text + 1;
        float unused[3];
        text = next_word(text);
        if (is_word(name, "s")) {
            text = read_numbers(text, options->scale, 3);
        } else if (is_word(name, "o")) {
            text = read_numbers(text, options->offset, 3);
        } else if (is_word(name, "bm")) {
            text = read_numbers(text, &options->bump_scale, 1);
        } else if (is_word(name, "t") || is_word(name, "mm")) {
            text = read_numbers(text, unused, 3);
        } else {
            options->clamp |= is_word(name, "clamp") && is_word(text, "on");
            text = next_word(text);
        }
    }
    return text;
}

/* Without quotes or a comment. "tile # 2.png" is a name, so a comment must follow a suffix. */
static struct bytes bare_name(const char *name)
{
    const char *quote = name[0] == '"' ? strchr(name + 1, '"') : NULL;
    if (quote)
        return (struct bytes){(const uint8_t *)name + 1, quote - name - 1};
    for (const char *word = name; *word; word = next_word(word)) {
        size_t length = strcspn(word, " \t");
        if (memchr(word, '.', length) && is_word(next_word(word), "#"))
            return (struct bytes){(const uint8_t *)name, word + length - name};
    }
    return (struct bytes){(const uint8_t *)name, strlen(name)};
}

/* A map's name is relative to its library, and the renderer looks beside the model. */
static void write_map(struct buffer *text, char *line, const char *library)
{
    char *arguments = strchr(line, ' ') + 1;
    if (arguments[0] == '-')
        arguments[0] = OPTIONS_MARK;
    const char *written = import_map_options(arguments, &(struct map_options){0});
    struct bytes name = bare_name(written);
    size_t folder = name.size && name.data[0] != '/' ? strnlen(library, PATH_MAX) : 0;
    while (folder && !strchr("/\\", library[folder - 1]))
        folder--;
    buffer_printf(text, "%.*s%.*s%.*s\n", (int)(written - line), line, (int)folder, library,
                  (int)name.size, (const char *)name.data);
}

static void write_line(struct buffer *text, char *line, const char *library)
{
    const char *first = next_word(line), *second = next_word(first);
    /* `Tr 1` should mean invisible, but those who write it mean opaque. */
    if (is_word(line, "Tr") && strtod(first, NULL) >= 1)
        return;
    if (*first && is_map(line)) {
        write_map(text, line, library);
    } else if (line[0] == 'K' && *first && (!*second || *second == '#')) {
        double grey = strtod(first, NULL);
        buffer_printf(text, "%.2s %g %g %g\n", line, grey, grey, grey);
    } else {
        buffer_printf(text, "%s\n", line);
    }
}

void import_prepare_mtl(struct buffer *content, const char *name)
{
    import_tidy_lines(content);
    struct buffer text = {0};
    char *end = (char *)content->data + content->size;
    for (char *line = (char *)content->data, *next; line < end; line = next) {
        next = import_next_line(line);
        next[-1] = '\0';
        write_line(&text, line, name);
    }
    buffer_release(content);
    *content = text;
}

void import_list_maps(struct bytes library, const struct string_set *used, struct string_set *names)
{
    static const char *const keywords[] = {"map_Kd", "map_d", "map_Ke", "map_bump", "bump", "norm"};
    bool is_used = false;
    for (size_t at = 0, length; at < library.size; at += length + 1) {
        const char *start = (const char *)library.data + at;
        length = (const char *)rawmemchr(start, '\n') - start;
        char *line = memory_printf("%.*s", (int)length, start);
        if (is_word(line, "newmtl"))
            is_used = string_set_find(used, next_word(line), NULL);
        for (size_t i = 0; is_used && i < COUNT_OF(keywords); i++)
            if (is_word(line, keywords[i]) && *next_word(line))
                string_set_add(names,
                               import_map_options(next_word(line), &(struct map_options){0}));
        free(line);
    }
}
