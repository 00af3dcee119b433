#include "protocol/formats.h"

#include <strings.h>

const struct format_row format_rows[FORMAT_COUNT] = {
#define X(id, name, ...) [FORMAT_##id] = {#name, __VA_ARGS__},
    FORMATS(X)
#undef X
};

const char *const format_names[FORMAT_COUNT + 1] = {
#define X(id, name, ...) #name,
    FORMATS(X)
#undef X
};

bool format_takes(enum format format, enum channel channel)
{
    return format_rows[format].takes & channel_rows[channel].values;
}

enum format format_usual_for(enum channel channel)
{
    enum format format = 0;
    while (!format_takes(format, channel))
        format++;
    return format;
}

bool format_counts_steps(enum format format, enum channel channel)
{
    return format_rows[format].content == CONTENT_WHOLE16 &&
           channel_rows[channel].values == VALUES_METRES;
}

bool format_has_suffix(enum format format, const char *suffix)
{
    const struct format_row *row = &format_rows[format];
    return strcasecmp(suffix, row->suffix) == 0 ||
           (row->other_suffix && strcasecmp(suffix, row->other_suffix) == 0);
}

bool format_of_suffix(const char *suffix, enum format *format)
{
    for (*format = 0; *format < FORMAT_COUNT; ++*format)
        if (format_has_suffix(*format, suffix))
            return true;
    return false;
}
