#include "renderer/assets/models/assimp/lines.h"

#include "renderer/assets/models/content.h"

#include <ctype.h>
#include <string.h>

/* assimp skips an indented line, and takes a trailing space as part of a name. */
void import_tidy_lines(struct buffer *content)
{
    struct bytes text = text_start(buffer_view(content));
    struct buffer tidy = {0};
    uint8_t *out = buffer_extend(&tidy, text.size + 3);
    *out++ = '\n';
    bool in_keyword = true, after_keyword = false;
    for (size_t i = 0; i <= text.size; i++) {
        uint8_t c = i < text.size ? text.data[i] : '\n';
        if (c == '\n' || c == '\r' || !c) {
            while (isblank(out[-1]))
                out--;
            if (out[-1] != '\n')
                *out++ = '\n';
            in_keyword = true;
        } else if (!isblank(c)) {
            *out++ = c;
            after_keyword = false;
        } else if (out[-1] != '\n' && !after_keyword) { /* a name's own spaces stay */
            *out++ = in_keyword ? ' ' : c;
            after_keyword = in_keyword;
            in_keyword = false;
        }
    }
    *out = '\0';
    tidy.size = out - tidy.data;
    buffer_release(content);
    *content = tidy;
}

char *import_next_line(char *line)
{
    return (char *)rawmemchr(line, '\n') + 1;
}
