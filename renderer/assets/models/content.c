#include "renderer/assets/models/content.h"

#include <ctype.h>
#include <string.h>

enum { HEAD_BYTES = 4096 };

struct bytes text_start(struct bytes content)
{
    size_t at = bytes_start_with(content, "\xef\xbb\xbf") ? 3 : 0;
    while (at < content.size && isspace(content.data[at]))
        at++;
    return at ? (struct bytes){content.data + at, content.size - at} : content;
}

bool bytes_start_with(struct bytes content, const char *start)
{
    return content.size >= strlen(start) && memcmp(content.data, start, strlen(start)) == 0;
}

bool head_holds(struct bytes content, const char *text, size_t length)
{
    return memmem(content.data, content.size < HEAD_BYTES ? content.size : HEAD_BYTES, text,
                  length);
}
