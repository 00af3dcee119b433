#include "server/http/http_fields.h"

#include "base/memory.h"

#include <ctype.h>
#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static size_t trimmed_length(const char *text, size_t length)
{
    while (length && isblank((unsigned char)text[length - 1]))
        length--;
    return length;
}

static bool spells(const char *text, size_t length, const char *word)
{
    return trimmed_length(text, length) == strlen(word) && !strncasecmp(text, word, strlen(word));
}

/* Only a quote and a backslash count as escaped, since browsers send Windows paths as they are. */
static bool is_escape(const char *text)
{
    return text[0] == '\\' && (text[1] == '"' || text[1] == '\\');
}

/* The first `separator` outside quotes, or the end. */
static const char *find_separator(const char *text, char separator)
{
    for (bool quoted = false; *text && (quoted || *text != separator); text++) {
        if (quoted && is_escape(text))
            text++;
        else if (*text == '"')
            quoted = !quoted;
    }
    return text;
}

static char *unquote(const char *text, const char *end)
{
    if (*text != '"')
        return memory_printf("%.*s", (int)trimmed_length(text, end - text), text);
    char *result = memory_zeroed(end - text, 1), *next = result;
    for (text++; text < end && *text != '"'; text++) {
        text += is_escape(text);
        *next++ = *text;
    }
    return result;
}

bool http_field_is(const char *value, const char *token)
{
    const char *start = skip_blanks(value ? value : "");
    return spells(start, strcspn(start, ";"), token);
}

char *http_field_parameter(const char *value, const char *name)
{
    for (const char *end = find_separator(value ? value : "", ';'); *end;) {
        const char *start = skip_blanks(end + 1);
        end = find_separator(start, ';');
        const char *equals = memchr(start, '=', end - start);
        if (equals && spells(start, equals - start, name))
            return unquote(skip_blanks(equals + 1), end);
    }
    return NULL;
}

/* Names */

void percent_decode(char *text)
{
    char *next = text;
    for (; *text; text++) {
        bool escaped =
            text[0] == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]);
        long code = escaped ? strtol((char[]){text[1], text[2], '\0'}, NULL, 16) : 0;
        *next++ = (char)(code ? code : *text);
        text += code ? 2 : 0;
    }
    *next = '\0';
}

/* RFC 8187: CHARSET'LANGUAGE'TEXT. The charsets are UTF-8 and Latin-1, which make_utf8 tells
 * apart. */
static char *read_extended(const char *value, const char *name)
{
    char *starred = memory_printf("%s*", name), *extended = http_field_parameter(value, starred);
    const char *language = extended ? strchr(extended, '\'') : NULL;
    const char *encoded = language ? strchr(language + 1, '\'') : NULL;
    char *text = encoded ? memory_printf("%s", encoded + 1) : NULL;
    if (text)
        percent_decode(text);
    free(extended);
    free(starred);
    return text;
}

/* .NET writes a name that is not ASCII as one encoded word of RFC 2047. Takes over `text`. */
static char *decode_word(char *text)
{
    static const char start[] = "=?utf-8?B?", end[] = "?=";
    size_t length = strlen(text), frame = strlen(start) + strlen(end), size = 0;
    if (length < frame || strncasecmp(text, start, strlen(start)) != 0 ||
        strcmp(text + length - strlen(end), end) != 0)
        return text;
    char *decoded = memory_zeroed(length, 1);
    struct base64_decode_ctx base64;
    base64_decode_init(&base64);
    bool valid = base64_decode_update(&base64, &size, (uint8_t *)decoded, length - frame,
                                      text + strlen(start));
    free(valid ? text : decoded);
    return valid ? decoded : text;
}

/* What is not UTF-8 is Latin-1, as Java's libraries write it. Takes over `text`. */
static char *make_utf8(char *text)
{
    if (!u8_check((const uint8_t *)text, strlen(text)))
        return text;
    uint8_t *converted = memory_zeroed(strlen(text) + 1, 2), *next = converted;
    for (const char *letter = text; *letter; letter++)
        next += u8_uctomb(next, (unsigned char)*letter, 2);
    free(text);
    return (char *)converted;
}

char *http_field_text(const char *value, const char *name)
{
    char *text = read_extended(value, name);
    if (!text)
        text = http_field_parameter(value, name);
    return text ? make_utf8(decode_word(text)) : NULL;
}

/* Accept (RFC 9110, 12.5.1) */

enum match { MATCH_NONE, MATCH_ANY, MATCH_FAMILY, MATCH_EXACT };

struct preference {
    enum match match;
    double weight;
};

static enum match match_range(const char *range, const char *type)
{
    char *family = memory_printf("%.*s/*", (int)strcspn(type, "/"), type);
    enum match match = http_field_is(range, type)     ? MATCH_EXACT
                       : http_field_is(range, family) ? MATCH_FAMILY
                       : http_field_is(range, "*/*")  ? MATCH_ANY
                                                      : MATCH_NONE;
    free(family);
    return match;
}

/* The most specific range decides. */
static struct preference preference_for(const char *accept, const char *type)
{
    struct preference best = {0};
    for (const char *start = accept, *end; *start; start = end + (*end == ',')) {
        end = find_separator(start, ',');
        char *range = memory_printf("%.*s", (int)(end - start), start);
        char *weight = http_field_parameter(range, "q");
        enum match match = match_range(range, type);
        if (match > best.match)
            best = (struct preference){match, weight ? strtod(weight, NULL) : 1};
        free(weight);
        free(range);
    }
    return best;
}

bool http_accept_prefers(const char *accept, const char *other, const char *usual)
{
    if (!accept)
        return false;
    struct preference theirs = preference_for(accept, other), ours = preference_for(accept, usual);
    return theirs.weight > 0 && (theirs.match == MATCH_EXACT ? theirs.weight >= ours.weight
                                                             : theirs.weight > ours.weight);
}
