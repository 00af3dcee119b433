#include "protocol/field_messages.h"

#include "base/decimal.h"
#include "base/memory.h"

#include <assert.h>
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_COMPARED = 64, MOST_LISTED = 24 };

/* Phrases and paths */

void phrase_add(struct phrase *phrase, const char *format, ...)
{
    size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}

void phrase_add_choice(struct phrase *phrase, size_t index, size_t count, const char *text)
{
    phrase_add(phrase, "%s\"%.64s\"", !index ? "" : index + 1 < count ? ", " : " or ", text);
}

static void phrase_add_choices(struct phrase *phrase, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        phrase_add_choice(phrase, i, count, names[i]);
}

size_t names_count(const char *const *names)
{
    size_t count = 0;
    while (names[count])
        count++;
    return count;
}

void field_enter(struct field_reader *reader, const char *key, size_t index)
{
    assert(reader->depth < (int)COUNT_OF(reader->steps));
    reader->steps[reader->depth++] = (struct field_step){key, index};
}

void field_leave(struct field_reader *reader)
{
    reader->depth--;
}

/* Every object and material keeps its path, so these do without printf. */
static void path_add(struct phrase *path, size_t *used, const char *text, size_t length)
{
    size_t room = sizeof path->text - 1 - *used;
    length = length < room ? length : room;
    memcpy(path->text + *used, text, length);
    *used += length;
}

static void path_add_key(struct phrase *path, size_t *used, const char *key)
{
    path_add(path, used, ".", *used > 0);
    path_add(path, used, key, strnlen(key, 160));
}

static void path_add_index(struct phrase *path, size_t *used, size_t index)
{
    char digits[DECIMAL_BYTES];
    path_add(path, used, "[", 1);
    path_add(path, used, digits, decimal_print(digits, (double)index));
    path_add(path, used, "]", 1);
}

struct phrase field_path(const struct field_reader *reader, const char *key)
{
    struct phrase path = {""};
    size_t used = 0;
    int depth = reader->shorthand_depth ? reader->shorthand_depth : reader->depth;
    for (int i = 0; i < depth; i++) {
        if (reader->steps[i].key)
            path_add_key(&path, &used, reader->steps[i].key);
        else
            path_add_index(&path, &used, reader->steps[i].index);
    }
    if (key && !reader->shorthand_depth)
        path_add_key(&path, &used, key);
    text_make_valid(path.text);
    return path;
}

void field_error(struct field_reader *reader, enum error_code code, const char *key,
                 const char *format, ...)
{
    char message[sizeof reader->err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error_set(reader->err, code, "%s", message);
    error_set_path(reader->err, "%s", field_path(reader, key).text);
}

void field_warn_unused(struct field_reader *reader, const char *key, const char *circumstance)
{
    warnings_add(reader->warnings, "%s has no effect %s", field_path(reader, key).text,
                 circumstance);
}

/* What a field takes */

static void describe_number(struct phrase *phrase, const struct field *field)
{
    for (const int *allowed = field->allowed; allowed && *allowed; allowed++)
        phrase_add(phrase, "%s%d",
                   allowed == field->allowed ? ""
                   : allowed[1]              ? ", "
                                             : " or ",
                   *allowed);
    if (field->allowed)
        return;
    phrase_add(phrase, field->kind == FIELD_INT ? "a whole number" : "a number");
    if (!field->bounded)
        return;
    bool positive = field->min == SMALLEST_POSITIVE;
    phrase_add(phrase, " %s %g", positive ? "above" : "from", positive ? 0 : field->min);
    if (field->max < LARGEST_NUMBER)
        phrase_add(phrase, "%s to %g", positive ? ", up" : "", field->max);
    else if (!positive)
        phrase_add(phrase, " up");
}

static void describe_form(struct phrase *phrase, const struct field *form)
{
    static const char *const nouns[] = {
        [FIELD_BOOL] = "true or false",
        [FIELD_TEXT] = "text",
        [FIELD_FILE] = "a file name",
        [FIELD_ROTATION] = "3 angles or an xyzw quaternion",
        [FIELD_COLOR] = "a colour",
        [FIELD_MATRIX] = "4 rows of 4 numbers",
        [FIELD_NUMBERS] = "a flat or nested list of numbers",
        [FIELD_RECORD] = "an object",
        [FIELD_LIST] = "a list",
        [FIELD_MAP] = "an object keyed by name",
    };
    if (form->kind == FIELD_INT || form->kind == FIELD_NUMBER)
        describe_number(phrase, form);
    else if (form->kind == FIELD_VECTOR)
        phrase_add(phrase, "%sa list of %d numbers", form->repeats ? "a number or " : "",
                   form->length);
    else if (form->kind != FIELD_ENUM)
        phrase_add(phrase, "%s", form->noun ? form->noun : nouns[form->kind]);
    if (form->names) {
        phrase_add(phrase, "%s", form->kind == FIELD_ENUM ? "" : " or ");
        phrase_add_choices(phrase, form->names, names_count(form->names));
    }
    if (form->kind == FIELD_RECORD && form->record->shorthand)
        phrase_add(phrase, " or text");
    if (form->nullable)
        phrase_add(phrase, " or null");
}

struct phrase field_describe(const struct field *field)
{
    struct phrase phrase = {""};
    for (const struct field *form = field; form; form = form->otherwise) {
        describe_form(&phrase, form);
        phrase_add(&phrase, "%s", form->otherwise ? ", or " : "");
    }
    return phrase;
}

struct phrase field_describe_default(const struct field *field)
{
    struct phrase phrase = {""};
    bool is_choice = field->group && field->kind != FIELD_VECTOR && field->kind != FIELD_ROTATION;
    if (field->absent)
        phrase_add(&phrase, "%s", field->absent);
    else if (field->required || (is_choice && field->initial[0] == 0))
        return phrase;
    else if (field->kind == FIELD_BOOL)
        phrase_add(&phrase, field->initial[0] != 0 ? "true" : "false");
    else if (field->kind == FIELD_ENUM)
        phrase_add_choice(&phrase, 0, 1, field->names[(int)field->initial[0]]);
    else if (field->kind == FIELD_INT || field->kind == FIELD_NUMBER || field->repeats)
        phrase_add(&phrase, "%g", field->initial[0]);
    else if (field->kind == FIELD_VECTOR || field->kind == FIELD_ROTATION)
        phrase_add(&phrase, "[%g, %g, %g]", field->initial[0], field->initial[1],
                   field->initial[2]);
    return phrase;
}

struct phrase field_describe_only_for(const struct record *record, const struct field *field)
{
    struct phrase phrase = {""};
    size_t listed = 0, count = 0;
    for (int value = 0; record->fields[0].names[value]; value++)
        count += field_applies(field, value);
    for (int value = 0; listed < count; value++)
        if (field_applies(field, value))
            phrase_add_choice(&phrase, listed++, count, record->fields[0].names[value]);
    return phrase;
}

static bool is_quoted_value(const struct field *field, const char *text)
{
    char *end;
    (void)strtod(text, &end);
    bool number = end != text && !*end && !isalpha((unsigned char)text[text[0] == '-']);
    bool truth = strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0;
    for (const struct field *form = field; form; form = form->otherwise)
        if (form->kind == FIELD_BOOL ? truth
                                     : number && (form->kind == FIELD_INT ||
                                                  form->kind == FIELD_NUMBER || form->repeats))
            return true;
    return false;
}

bool field_refuse_type(struct field_reader *reader, const struct field *field, const cJSON *json)
{
    struct phrase found = {""};
    if (cJSON_IsString(json))
        phrase_add(&found, "the text \"%.64s\"%s", json->valuestring,
                   is_quoted_value(field, json->valuestring) ? "; remove the quotes" : "");
    else if (cJSON_IsNumber(json))
        phrase_add(&found, "the number %.15g", json->valuedouble);
    else if (cJSON_IsBool(json))
        phrase_add(&found, cJSON_IsTrue(json) ? "true" : "false");
    else if (cJSON_IsNull(json))
        phrase_add(&found, "null%s", field->key && !field->required ? "; leave the field out" : "");
    else
        phrase_add(&found, cJSON_IsArray(json) ? "a list" : "an object");
    return REFUSE(reader, NULL, "expected %s, not %s", field_describe(field).text, found.text);
}

/* Suggestions */

static int least(int a, int b)
{
    return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Edits between the first LONGEST_COMPARED bytes, in any case. Swapping neighbours is one edit. */
static int edit_distance(const char *a, const char *b)
{
    int rows = (int)strnlen(a, LONGEST_COMPARED), columns = (int)strnlen(b, LONGEST_COMPARED);
    int cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1], last = 0;
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            last = i + j;
            if (i && j)
                last = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                             cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                last = least(last, cost[i - 2][j - 2] + 1);
            cost[i][j] = last;
        }
    }
    return last;
}

/* The likeliest of `names` that `word` is a slip for, or NULL. */
static const char *nearest_name(const char *word, const char *const *names, size_t count)
{
    const char *nearest = NULL;
    size_t length = strnlen(word, LONGEST_COMPARED);
    int tolerated = least((int)length / 3 + (length < 6), 4), bound = tolerated + 2;
    for (size_t i = 0; i < count && bound; i++) {
        int distance = edit_distance(word, names[i]);
        if (distance > tolerated) /* an abbreviation still counts, after every slip */
            distance =
                length >= 3 && strncasecmp(word, names[i], length) == 0 ? tolerated + 1 : bound;
        if (distance < bound) {
            bound = distance;
            nearest = names[i];
        }
    }
    return nearest;
}

static struct phrase suggest(const char *word, const char *const *names, size_t count)
{
    struct phrase advice = {""};
    const char *nearest = nearest_name(word, names, count);
    if (nearest) {
        phrase_add(&advice, "; did you mean \"%.160s\"?", nearest);
    } else if (count && count <= MOST_LISTED) {
        phrase_add(&advice, "; expected ");
        phrase_add_choices(&advice, names, count);
    }
    return advice;
}

bool field_refuse_name(struct field_reader *reader, const char *what, const char *name,
                       const char *const *names, size_t count)
{
    return REFUSE(reader, NULL, "unknown %s \"%.160s\"%s", what, name,
                  count ? suggest(name, names, count).text : "; the job names none");
}

static bool record_has_key(const struct record *record, const char *key)
{
    for (size_t i = 0; i < record->field_count; i++)
        if (strcasecmp(record->fields[i].key, key) == 0)
            return true;
    return false;
}

bool field_refuse_key(struct field_reader *reader, const struct record *record, const char *key)
{
    const char *keys[MOST_FIELDS];
    for (size_t i = 0; i < record->field_count; i++)
        keys[i] = record->fields[i].key;
    for (size_t i = 0; i < record->field_count; i++) {
        const struct record *inner = record->fields[i].record;
        if (inner && record_has_key(inner, key) && edit_distance(key, keys[i]) > 1)
            return REFUSE(reader, key, "unknown field; did you mean to put it inside \"%s\"?",
                          keys[i]);
    }
    return REFUSE(reader, key, "unknown field%s", suggest(key, keys, record->field_count).text);
}
