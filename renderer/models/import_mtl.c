/* The parts of an MTL file that assimp misreads: `Tr 1`, and the options of a map. */
#include "renderer/models/import.h"

#include "protocol/memory.h"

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

void import_prepare_mtl(struct buffer *content)
{
    import_tidy_lines(content);
    char *end = (char *)content->data + content->size;
    for (char *line = (char *)content->data; line < end; line = import_next_line(line)) {
        char *gap = line + strcspn(line, " \n");
        if (*gap != ' ')
            continue;
        /* `Tr 1` should mean invisible, but those who write it mean opaque. */
        if (strncasecmp(line, "Tr ", 3) == 0 && strtod(gap, NULL) >= 1)
            line[0] = '#';
        else if (gap[1] == '-' && is_map(line))
            gap[1] = OPTIONS_MARK;
    }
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
