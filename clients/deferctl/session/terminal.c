#include "clients/deferctl/session/terminal.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <unistr.h>

enum { BAR_COLUMNS = 30, REDRAW_MS = 100 };

static bool bar_visible;

void error_set_errno(struct error *err, const char *name)
{
    error_set(err, ERROR_LOCAL, "%.600s: %s", name, strerror(errno));
}

char *error_describe(const struct error *err)
{
    const char *separator = err->path[0] ? ": " : "";
    if (err->code == ERROR_LOCAL)
        return memory_printf("%s%s%s", err->path, separator, err->message);
    return memory_printf("%s%s%s [%s]", err->path, separator, err->message,
                         error_code_name(err->code));
}

static bool is_harmless(ucs4_t c)
{
    return c >= 0x20 && !(c >= 0x7f && c <= 0x9f) && !(c >= 0x2028 && c <= 0x202e) &&
           !(c >= 0x2066 && c <= 0x2069) && c != 0xfffe && c != 0xffff;
}

char *text_harmless(const char *text)
{
    struct buffer copy = {0};
    for (const uint8_t *next = (const uint8_t *)text; *next;) {
        ucs4_t character = 0;
        int length = u8_strmbtouc(&character, next);
        if (length > 0 && is_harmless(character)) {
            buffer_append(&copy, next, (size_t)length);
            next += length;
        } else {
            char escape[5];
            snprintf(escape, sizeof escape, "\\x%02x", *next++);
            buffer_append(&copy, escape, 4);
        }
    }
    buffer_append(&copy, "", 1);
    return (char *)copy.data;
}

void say(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        memory_exhausted();
    char *line = text_harmless(text);
    progress_hide();
    fprintf(stream, "%s\n", line);
    fflush(stream);
    free(line);
    free(text);
}

void say_error(const struct error *err)
{
    char *text = error_describe(err);
    say(stderr, "deferctl: %s", text);
    free(text);
}

void say_warning(const char *text)
{
    say(stderr, "deferctl: warning: %s", text);
}

void say_json(const cJSON *json)
{
    char *text = cJSON_Print(json), *rest = NULL;
    /* cJSON escapes the tabs inside strings, so these are all layout. */
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        printf("%*s", (int)strspn(line, "\t"), "");
        for (const uint8_t *next = (const uint8_t *)line; *next;) {
            ucs4_t character = 0;
            int length = u8_mbtouc(&character, next, strnlen((const char *)next, 4));
            if (character == '\t')
                putchar(' ');
            else if (is_harmless(character) && character != 0xfffd)
                fwrite(next, 1, (size_t)length, stdout);
            else
                printf("\\u%04x", (unsigned)character);
            next += length;
        }
        putchar('\n');
    }
    free(text);
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void progress_show(const char *unit, uint64_t done, uint64_t total)
{
    static double drawn_ms;
    double now_ms = 1000 * clock_seconds();
    if ((bar_visible && now_ms - drawn_ms < REDRAW_MS && done != total) || !isatty(STDERR_FILENO))
        return;
    drawn_ms = now_ms;
    bar_visible = true;
    if (!total) {
        fprintf(stderr, "\r%" PRIu64 " %s\033[K", done, unit);
        return;
    }
    char bar[BAR_COLUMNS + 1] = {0};
    for (uint64_t i = 0; i < BAR_COLUMNS; i++)
        bar[i] = i < done * BAR_COLUMNS / total ? '#' : '-';
    fprintf(stderr, "\r[%s] %" PRIu64 "/%" PRIu64 " %s\033[K", bar, done, total, unit);
}

void progress_forget(void)
{
    bar_visible = false;
}

void progress_redraw(const char *unit, uint64_t done, uint64_t total)
{
    progress_forget();
    progress_show(unit, done, total);
}

void progress_hide(void)
{
    if (bar_visible)
        fputs("\r\033[K", stderr);
    bar_visible = false;
}
