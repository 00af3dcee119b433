#include "server/front/log.h"

#include "base/error.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static bool quiet;
static unsigned long dropped_lines;

void log_only_faults(bool only_faults)
{
    quiet = only_faults;
}

static void blank_controls(char *text)
{
    for (unsigned char *c = (unsigned char *)text; *c; c++) {
        if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0) /* U+0080 to U+009F */
            c[0] = c[1] = ' ';
        else if (*c < ' ' || *c == 0x7f)
            *c = ' ';
    }
}

__attribute__((format(printf, 1, 0))) static void write_line(const char *format, va_list arguments)
{
    if (poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) < 1) {
        dropped_lines++;
        return;
    }
    char text[2048];
    vsnprintf(text, sizeof text, format, arguments);
    text_make_valid(text);
    blank_controls(text);
    if (dropped_lines)
        fprintf(stderr, "deferd: (%lu lines were dropped) %s\n", dropped_lines, text);
    else
        fprintf(stderr, "deferd: %s\n", text);
    dropped_lines = 0;
}

void log_event(const char *format, ...)
{
    if (quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}

void log_fault(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}
