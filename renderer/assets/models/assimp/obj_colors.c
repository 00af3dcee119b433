#include "renderer/assets/models/assimp/obj_colors.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 8, MRGB_DIGITS = 8, PAINTED = 1 << 24 };

struct words {
    const char *starts[MOST_WORDS], *ends[MOST_WORDS];
    int count; /* may exceed MOST_WORDS */
};

static struct words split(const char *text)
{
    struct words words;
    for (words.count = 0; *(text += strspn(text, " \t")) && *text != '\n'; words.count++) {
        const char *start = text;
        text += strcspn(text, " \t\n");
        if (words.count < MOST_WORDS) {
            words.starts[words.count] = start;
            words.ends[words.count] = text;
        }
    }
    return words;
}

/* Each vertex has a mask and then red, green and blue, in hexadecimal. */
static void read_mrgb(const char *digits, struct buffer *block)
{
    size_t count = strspn(digits, "0123456789abcdefABCDEF") / MRGB_DIGITS;
    for (size_t i = 0; i < count; i++) {
        char rgb[7] = "";
        uint32_t color = PAINTED | strtoul(memcpy(rgb, digits + i * MRGB_DIGITS + 2, 6), NULL, 16);
        buffer_append(block, &color, sizeof color);
    }
}

/* A block follows the vertices that it paints, and earlier objects may have none. */
static void paint_latest(struct obj_colors *colors, struct buffer *block, size_t vertex_count)
{
    if (!block->size)
        return;
    size_t end = vertex_count * sizeof(uint32_t), filled = colors->painted.size + block->size;
    if (end > filled)
        memset(buffer_extend(&colors->painted, end - filled), 0, end - filled);
    buffer_append(&colors->painted, block->data, block->size);
    colors->any = true;
    block->size = 0;
}

struct obj_colors obj_colors_survey(struct bytes text)
{
    struct obj_colors colors = {0};
    struct buffer block = {0};
    size_t vertex_count = 0;
    bool weights_are_one = true, alphas_are_full = true;
    const char *line = (const char *)text.data, *end = line + text.size;
    for (; line < end; line = (const char *)rawmemchr(line, '\n') + 1) {
        if (strncmp(line, "#MRGB ", 6) == 0)
            read_mrgb(line + 6, &block);
        if (line[0] != 'v' || line[1] != ' ')
            continue;
        paint_latest(&colors, &block, vertex_count++);
        struct words words = split(line + 1);
        colors.any |= words.count >= 6;
        if (words.count == 7) {
            double last = strtod(words.starts[6], NULL);
            weights_are_one &= strtod(words.starts[3], NULL) == 1;
            alphas_are_full &= last == 1 || last == 255;
        }
    }
    paint_latest(&colors, &block, vertex_count);
    buffer_release(&block);
    colors.weight_first = weights_are_one && !alphas_are_full;
    return colors;
}

void obj_colors_write(const struct obj_colors *colors, size_t vertex, const char *rest,
                      struct buffer *out)
{
    if (!colors->any)
        return;
    struct words words = split(rest);
    const uint32_t *painted = (const uint32_t *)colors->painted.data;
    if (words.count >= 3) {
        int red = words.count == 5 || (words.count == 4 && colors->weight_first);
        buffer_append(out, " ", 1);
        buffer_append(out, words.starts[red], words.ends[red + 2] - words.starts[red]);
    } else if (vertex < colors->painted.size / sizeof *painted && painted[vertex]) {
        for (int shift = 16; shift >= 0; shift -= 8)
            buffer_printf(out, " %.4f", (painted[vertex] >> shift & 255) / 255.0);
    } else {
        buffer_printf(out, " %d %d %d", OBJ_NO_COLOR, OBJ_NO_COLOR, OBJ_NO_COLOR);
    }
}
