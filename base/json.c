/* cJSON accepts more than RFC 8259 does, never says why it failed, and is slow with numbers. So the
 * text is read here, and cJSON only undoes escapes. */
#include "base/json.h"

#include "base/decimal.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { END = -1, LONGEST_NUMBER = DECIMAL_BYTES - 1 };

struct scanner {
    const uint8_t *start, *at, *end;
    unsigned depth, max_nesting;
    bool allows_nul;
    enum error_code code;
    struct error *err;
    struct arena *arena; /* or NULL */
};

static bool uses_arena(const struct scanner *s)
{
    return s->arena && s->depth > 2;
}

static void *allocate(const struct scanner *s, size_t size)
{
    return uses_arena(s) ? arena_alloc(s->arena, 1, size) : memory_zeroed(1, size);
}

static int peek(const struct scanner *s)
{
    return s->at < s->end ? *s->at : END;
}

static inline bool starts_with(const struct scanner *s, const char *text)
{
    size_t length = strlen(text);
    return (size_t)(s->end - s->at) >= length && memcmp(s->at, text, length) == 0;
}

static inline bool take(struct scanner *s, const char *text)
{
    bool found = starts_with(s, text);
    s->at += found ? strlen(text) : 0;
    return found;
}

static inline void skip_space(struct scanner *s)
{
    while (peek(s) == ' ' || peek(s) == '\n' || peek(s) == '\r' || peek(s) == '\t')
        s->at++;
}

/* Columns count characters, as editors do. */
static bool refuse(const struct scanner *s, const char *cause)
{
    size_t line = 1, column = 1;
    for (const uint8_t *at = s->start; at < s->at; at++) {
        if (*at == '\n' || (*at == '\r' && (at + 1 == s->end || at[1] != '\n'))) {
            line++;
            column = 1;
        } else if ((*at & 0xc0) != 0x80) {
            column++;
        }
    }
    return FAIL(s->err, s->code, "line %zu, column %zu: %s", line, column, cause);
}

/* Names the habit from another language or a word processor, if that is what stands here. */
static bool unexpected(const struct scanner *s, const char *expectation)
{
    static const char comment[] = "JSON has no comments; use a \"comment\" field",
                      quotes[] = "text goes in straight double quotes",
                      not_finite[] = "JSON has no NaN or infinity",
                      words[] = "JSON writes true, false and null, in lower case";
    static const struct {
        const char *text, *cause;
    } habits[] = {
        {"//", comment},          {"/*", comment},
        {"#", comment},           {"'", quotes},
        {"\u201c", quotes},       {"\u201d", quotes},
        {"\u2018", quotes},       {"\u201e", quotes},
        {"NaN", not_finite},      {"nan", not_finite},
        {"Infinity", not_finite}, {"inf", not_finite},
        {"True", words},          {"False", words},
        {"None", words},          {"\u00a0", "a no-break space stands here; use a plain one"},
    };
    if (peek(s) == END)
        return refuse(s, "the JSON ends too early");
    for (size_t i = 0; i < COUNT_OF(habits); i++)
        if (starts_with(s, habits[i].text))
            return refuse(s, habits[i].cause);
    return refuse(s, expectation);
}

static bool is_digit(int c)
{
    return c >= '0' && c <= '9';
}

static bool scan_digits(struct scanner *s)
{
    if (!is_digit(peek(s)))
        return unexpected(s, "expected a digit");
    while (is_digit(peek(s)))
        s->at++;
    return true;
}

static bool scan_number(struct scanner *s, cJSON *item)
{
    const uint8_t *first = s->at;
    take(s, "-");
    if (take(s, "0")) {
        if (is_digit(peek(s)))
            return refuse(s, "a number cannot start with a zero before other digits");
    } else if (!scan_digits(s)) {
        return false;
    }
    if (take(s, ".") && !scan_digits(s))
        return false;
    if (take(s, "e") || take(s, "E")) {
        if (!take(s, "+"))
            take(s, "-");
        if (!scan_digits(s))
            return false;
    }
    if (s->at - first <= LONGEST_NUMBER) {
        item->type = cJSON_Number;
        cJSON_SetNumberHelper(item, decimal_read((const char *)first, (size_t)(s->at - first)));
        return true;
    }
    s->at = first;
    return refuse(s, "a number has more than 63 characters");
}

/* The value of \uXXXX, or -1 with nothing taken. */
static long take_code_unit(struct scanner *s)
{
    if (s->end - s->at < 6 || !starts_with(s, "\\u"))
        return -1;
    long unit = 0;
    for (int i = 2; i < 6; i++) {
        if (!isxdigit(s->at[i]))
            return -1;
        unit = unit * 16 + (isdigit(s->at[i]) ? s->at[i] - '0' : tolower(s->at[i]) - 'a' + 10);
    }
    s->at += 6;
    return unit;
}

static bool scan_escape(struct scanner *s)
{
    if (s->end - s->at >= 2 && s->at[1] && strchr("\"\\/bfnrt", s->at[1])) {
        s->at += 2;
        return true;
    }
    const struct scanner before = *s;
    long unit = take_code_unit(s);
    if (unit < 0)
        return refuse(s, "not a JSON escape; in a file name, write / or \\\\ for each backslash");
    if (unit == 0 && !s->allows_nul)
        return refuse(&before, "text cannot hold \\u0000");
    if ((unit & 0xf800) == 0xd800 && (unit >= 0xdc00 || (take_code_unit(s) & 0xfc00) != 0xdc00))
        return refuse(&before, "an escape is half of a surrogate pair");
    return true;
}

static bool scan_wide_character(struct scanner *s)
{
    size_t length = *s->at < 0xe0 ? 2 : *s->at < 0xf0 ? 3 : 4;
    char character[5] = "?";
    if ((size_t)(s->end - s->at) >= length)
        memcpy(character, s->at, length);
    text_make_valid(character);
    if (character[0] == '?')
        return refuse(s, "the text is not UTF-8; save it in that encoding");
    s->at += length;
    return true;
}

static char *copy_text(const struct scanner *s, const void *text, size_t length)
{
    return memcpy(allocate(s, length + 1), text, length);
}

/* `quoted` is a valid string. */
static char *unquote(const struct scanner *s, const uint8_t *quoted, size_t size, bool has_escapes)
{
    if (!has_escapes)
        return copy_text(s, quoted + 1, size - 2);
    cJSON *item = cJSON_ParseWithLength((const char *)quoted, size);
    if (!item)
        memory_exhausted(); /* the only way left for cJSON to fail */
    char *text = copy_text(s, item->valuestring, strlen(item->valuestring));
    cJSON_Delete(item);
    return text;
}

static bool scan_string(struct scanner *s, char **text)
{
    bool has_escapes = false;
    for (const uint8_t *first = s->at++;;) {
        int c = peek(s);
        has_escapes |= c == '\\';
        if (c == '"') {
            s->at++;
            *text = unquote(s, first, (size_t)(s->at - first), has_escapes);
            return true;
        }
        if (c == END || c == '\n' || c == '\r')
            return refuse(s, "text lacks its closing quote");
        if (c < ' ' && c != '\t')
            return refuse(s, "text holds a control character");
        if (c < 0x80 && c != '\\')
            s->at++;
        else if (!(c == '\\' ? scan_escape(s) : scan_wide_character(s)))
            return false;
    }
}

static bool scan_key(struct scanner *s, cJSON *item)
{
    if (peek(s) != '"')
        return unexpected(s, "expected a field name in double quotes");
    if (!scan_string(s, &item->string))
        return false;
    skip_space(s);
    return take(s, ":") || unexpected(s, "expected a colon after the field name");
}

static bool scan_value(struct scanner *s, cJSON *item);

static bool scan_members(struct scanner *s, bool keyed, cJSON *parent)
{
    int close = keyed ? '}' : ']';
    parent->type = keyed ? cJSON_Object : cJSON_Array;
    if (uses_arena(s))
        parent->type |= cJSON_IsReference; /* cJSON_Delete leaves its children alone */
    s->at++;
    skip_space(s);
    while (peek(s) != close) {
        cJSON *item = allocate(s, sizeof *item);
        cJSON_AddItemToArray(parent, item);
        if ((keyed && !scan_key(s, item)) || !scan_value(s, item))
            return false;
        skip_space(s);
        if (peek(s) == close)
            break;
        const uint8_t *comma = s->at;
        if (!take(s, ","))
            return unexpected(s, keyed ? "expected a comma or }" : "expected a comma or ]");
        skip_space(s);
        if (peek(s) == close) {
            s->at = comma;
            return refuse(s, "JSON allows no trailing comma");
        }
    }
    s->at++;
    return true;
}

static bool scan_word(struct scanner *s, cJSON *item)
{
    item->type = take(s, "true")    ? cJSON_True
                 : take(s, "false") ? cJSON_False
                 : take(s, "null")  ? cJSON_NULL
                                    : cJSON_Invalid;
    item->valueint = item->type == cJSON_True;
    return item->type != cJSON_Invalid || unexpected(s, "expected a JSON value");
}

static bool scan_value(struct scanner *s, cJSON *item)
{
    skip_space(s);
    int c = peek(s);
    if (c == '"') {
        item->type = cJSON_String;
        return scan_string(s, &item->valuestring);
    }
    if (c == '-' || is_digit(c))
        return scan_number(s, item);
    if (c == '.' || c == '+')
        return refuse(s, "a number starts with a digit or a minus sign");
    if (c != '{' && c != '[')
        return scan_word(s, item);
    if (s->depth++ == s->max_nesting) {
        s->code = ERROR_LIMIT;
        char cause[64];
        snprintf(cause, sizeof cause, "nesting is deeper than the limit of %u", s->max_nesting);
        return refuse(s, cause);
    }
    bool ok = scan_members(s, c == '{', item);
    s->depth--;
    return ok;
}

static bool scan_document(struct scanner *s, cJSON *root)
{
    if (starts_with(s, "\xff\xfe") || starts_with(s, "\xfe\xff") ||
        (s->end - s->at >= 2 && !s->at[0] != !s->at[1]))
        return refuse(s, "the text is UTF-16; save it as UTF-8");
    skip_space(s);
    if (peek(s) == END)
        return refuse(s, "the text is empty; expected JSON");
    if (!scan_value(s, root))
        return false;
    skip_space(s);
    return peek(s) == END || unexpected(s, "more text follows the end of the JSON");
}

static cJSON *parse(struct arena *arena, struct bytes text, unsigned max_nesting, bool allows_nul,
                    enum error_code code, struct error *err)
{
    const uint8_t *start = text.size ? text.data : (const uint8_t *)"";
    struct scanner s = {
        .at = start,
        .end = start + text.size,
        .max_nesting = max_nesting < CJSON_NESTING_LIMIT ? max_nesting : CJSON_NESTING_LIMIT,
        .allows_nul = allows_nul,
        .code = code,
        .err = err,
        .arena = arena,
    };
    take(&s, "\xef\xbb\xbf");
    s.start = s.at;
    cJSON *json = allocate(&s, sizeof *json);
    if (scan_document(&s, json))
        return json;
    cJSON_Delete(json);
    return NULL;
}

cJSON *json_parse(struct bytes text, unsigned max_nesting, enum error_code code, struct error *err)
{
    return parse(NULL, text, max_nesting, false, code, err);
}

cJSON *json_parse_into(struct arena *arena, struct bytes text, unsigned max_nesting,
                       enum error_code code, struct error *err)
{
    return parse(arena, text, max_nesting, false, code, err);
}

cJSON *json_parse_asset(struct bytes text, unsigned max_nesting, struct error *err)
{
    return parse(NULL, text, max_nesting, true, ERROR_BAD_ASSET, err);
}
