#include "protocol/field_read.h"

#include "base/memory.h"
#include "protocol/field_messages.h"
#include "protocol/field_values.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void *member(void *holder, size_t offset)
{
    return (char *)holder + offset;
}

/* Defaults and merging */

static void field_init(const struct field *field, void *holder)
{
    void *value = member(holder, field->offset);
    if (!field->size)
        return;
    if (field->kind == FIELD_BOOL)
        *(bool *)value = field->initial[0] != 0;
    else if (field->kind == FIELD_INT || field->kind == FIELD_ENUM)
        *(int *)value = (int)field->initial[0];
    else if (field->kind == FIELD_NUMBER ||
             (field->kind >= FIELD_VECTOR && field->kind <= FIELD_COLOR))
        memcpy(value, field->initial, field->size);
    else if (field->kind == FIELD_RECORD && !field->boxed)
        record_init(field->record, value);
}

void record_init(const struct record *record, void *target)
{
    for (size_t i = 0; i < record->field_count; i++)
        field_init(&record->fields[i], target);
}

static bool field_is_given(const struct field *field, const char *holder)
{
    if (field->given.present)
        return *(const bool *)(holder + field->given.offset);
    const void *pointer;
    memcpy(&pointer, holder + field->offset, sizeof pointer);
    return pointer;
}

static void field_reset(const struct field *field, void *holder)
{
    memset(member(holder, field->offset), 0, field->size);
    if (field->given.present)
        *(bool *)member(holder, field->given.offset) = false;
    field_init(field, holder);
}

static void field_copy(const struct field *field, char *to, const char *from)
{
    memcpy(to + field->offset, from + field->offset, field->size);
    if (field->given.present)
        *(bool *)(to + field->given.offset) = true;
    if (field->count.present)
        memcpy(to + field->count.offset, from + field->count.offset, sizeof(size_t));
    if (field->otherwise)
        field_copy(field->otherwise, to, from);
}

static void reset_excluded(const struct record *record, const struct field *field, void *target)
{
    for (size_t other = 0; field->group && other < record->field_count; other++)
        if (fields_exclude(field, &record->fields[other]))
            field_reset(&record->fields[other], target);
}

void record_merge(const struct record *record, void *target, const void *changes)
{
    for (size_t i = 0; i < record->field_count; i++) {
        const struct field *field = &record->fields[i];
        if (!field_is_given(field, changes))
            continue;
        field_copy(field, target, changes);
        reset_excluded(record, field, target);
    }
}

static void reset_replaced(const struct record *record, const cJSON *json, void *target)
{
    for (size_t i = 0; i < record->field_count; i++) {
        const struct field *field = &record->fields[i];
        if (!cJSON_HasObjectItem(json, field->key))
            continue;
        for (const struct field *form = field; form && !field->merges; form = form->otherwise)
            field_reset(form, target);
        reset_excluded(record, field, target);
    }
}

/* Records */

/* Most keys differ in their first letter, which spares a call. */
static bool is_key(const char *given, const char *key)
{
    return (given[0] | 0x20) == (key[0] | 0x20) && strcasecmp(given, key) == 0;
}

/* Puts each member of `json` in its field's place. The two free keys come after the fields. */
static bool match_keys(struct field_reader *reader, const struct record *record, const cJSON *json,
                       const cJSON **found)
{
    static const char *const free_keys[] = {"comment", "$schema"};
    const size_t count = record->field_count;
    const cJSON *child;
    cJSON_ArrayForEach (child, json) {
        size_t i = 0;
        while (i < count + COUNT_OF(free_keys) &&
               !is_key(child->string, i < count ? record->fields[i].key : free_keys[i - count]))
            i++;
        if (i == count + COUNT_OF(free_keys))
            return field_refuse_key(reader, record, child->string);
        if (found[i])
            return REFUSE(reader, child->string, "duplicate key: \"%s\" is already given",
                          found[i]->string);
        found[i] = child;
    }
    return true;
}

static bool refuse_missing_group(struct field_reader *reader, const struct record *record)
{
    size_t count = 0, listed = 0;
    for (size_t i = 0; i < record->field_count; i++)
        count += record->fields[i].group == record->required_group;
    struct phrase keys = {""};
    for (size_t i = 0; i < record->field_count; i++)
        if (record->fields[i].group == record->required_group)
            phrase_add_choice(&keys, listed++, count, record->fields[i].key);
    return REFUSE(reader, NULL, "needs one of %s", keys.text);
}

static bool check_presence(struct field_reader *reader, const struct record *record,
                           const cJSON *const *found)
{
    bool has_group = !record->required_group;
    for (size_t i = 0; i < record->field_count; i++) {
        const struct field *field = &record->fields[i];
        if (!found[i] && field->required)
            return REFUSE(reader, field->key, "is required: give %s", field_describe(field).text);
        if (!found[i] || !field->group)
            continue;
        has_group |= field->group == record->required_group;
        for (size_t other = 0; other < i; other++)
            if (found[other] && fields_exclude(field, &record->fields[other]))
                return REFUSE(reader, found[i]->string, "give either \"%s\" or \"%s\", not both",
                              record->fields[other].key, field->key);
    }
    return has_group || refuse_missing_group(reader, record);
}

static bool check_applies(struct field_reader *reader, const struct record *record,
                          const struct field *field, void *target)
{
    if (!field_is_conditional(field))
        return true;
    const struct field *first = &record->fields[0];
    int value = *(int *)member(target, first->offset);
    if (field_applies(field, value))
        return true;
    struct phrase why = {""};
    phrase_add(&why, "when \"%s\" is \"%s\"; it is for %s", first->key, first->names[value],
               field_describe_only_for(record, field).text);
    if (field->strict)
        return REFUSE(reader, NULL, "does not apply %s", why.text);
    field_warn_unused(reader, NULL, why.text);
    return true;
}

static bool read_members(struct field_reader *reader, const struct record *record,
                         const cJSON *json, void *target)
{
    assert(record->field_count <= MOST_FIELDS);
    const cJSON *found[MOST_FIELDS + 2] = {0};
    if (!match_keys(reader, record, json, found) || !check_presence(reader, record, found) ||
        !field_check_room(reader, 0))
        return false;
    if (record->path.present)
        *(const char **)member(target, record->path.offset) =
            arena_strdup(reader->arena, field_path(reader, NULL).text);
    for (size_t i = 0; i < record->field_count; i++) {
        if (!found[i])
            continue;
        field_enter(reader, found[i]->string, 0);
        if (!field_read(reader, &record->fields[i], found[i], target) ||
            !check_applies(reader, record, &record->fields[i], target))
            return false;
        field_leave(reader);
    }
    return !record->check || record->check(reader, json, target);
}

/* Reads text such as "depth:npy" as the object that it stands for. */
static bool read_shorthand(struct field_reader *reader, const struct record *record,
                           const char *text, void *target)
{
    char *copy = memory_printf("%s", text), *rest = copy;
    cJSON *object = cJSON_CreateObject();
    for (int i = 0; rest && i < record->shorthand; i++)
        if (!cJSON_AddStringToObject(object, record->fields[i].key,
                                     strsep(&rest, i + 1 < record->shorthand ? ":" : "")))
            memory_exhausted();
    reader->shorthand_depth = reader->depth;
    bool ok = read_members(reader, record, object, target);
    reader->shorthand_depth = 0;
    cJSON_Delete(object);
    free(copy);
    return ok;
}

static bool read_record(struct field_reader *reader, const struct field *field, const cJSON *json,
                        void *target)
{
    if (field->boxed) {
        void *box = arena_alloc(reader->arena, 1, field->record->size);
        memcpy(target, &box, sizeof box);
        target = box;
        record_init(field->record, target);
    }
    if (field->start) {
        if (!field->start(reader, json, target))
            return false;
        reset_replaced(field->record, json, target);
    }
    return cJSON_IsString(json) ? read_shorthand(reader, field->record, json->valuestring, target)
                                : read_members(reader, field->record, json, target);
}

/* Lists and maps */

static bool check_map_keys(struct field_reader *reader, const cJSON *json)
{
    struct string_set keys = {0};
    const cJSON *child;
    size_t place = 0;
    cJSON_ArrayForEach (child, json)
        if (string_set_add(&keys, child->string) != place++)
            break;
    string_set_release(&keys);
    return !child || REFUSE(reader, child->string, "duplicate key: this name is already given");
}

static bool read_items(struct field_reader *reader, const struct field *field, const cJSON *json,
                       void *holder)
{
    size_t count = (size_t)cJSON_GetArraySize(json), index = 0;
    if (field->nonempty && !count)
        return REFUSE(reader, NULL, "the list is empty; add an entry or leave the field out");
    if (!field_check_limit(reader, field, (double)count) ||
        !field_check_room(reader, count * field->item_size) ||
        (field->kind == FIELD_MAP && !check_map_keys(reader, json)))
        return false;
    void *items = arena_alloc(reader->arena, count, field->item_size);
    memcpy(member(holder, field->offset), &items, sizeof items);
    if (field->count.present)
        *(size_t *)member(holder, field->count.offset) = count;
    const cJSON *child;
    cJSON_ArrayForEach (child, json) {
        void *item = member(items, index * field->item_size);
        field_init(field->item, item);
        field_enter(reader, field->kind == FIELD_MAP ? child->string : NULL, index++);
        if (!field_read(reader, field->item, child, item))
            return false;
        field_leave(reader);
    }
    return true;
}

/* Any field */

static bool form_accepts(const struct field *form, const cJSON *json)
{
    switch (form->kind) {
    case FIELD_BOOL:
        return cJSON_IsBool(json);
    case FIELD_INT:
    case FIELD_NUMBER:
        return cJSON_IsNumber(json);
    case FIELD_ENUM:
    case FIELD_TEXT:
    case FIELD_FILE:
        return cJSON_IsString(json);
    case FIELD_VECTOR:
        return cJSON_IsArray(json) || (form->repeats && cJSON_IsNumber(json));
    case FIELD_COLOR:
        return cJSON_IsArray(json) || cJSON_IsString(json);
    case FIELD_RECORD:
        return cJSON_IsObject(json) || (form->record->shorthand && cJSON_IsString(json));
    case FIELD_MAP:
        return cJSON_IsObject(json);
    default:
        return cJSON_IsArray(json);
    }
}

static bool read_form(struct field_reader *reader, const struct field *form, const cJSON *json,
                      void *holder)
{
    double discarded[4];
    void *value = form->size ? member(holder, form->offset) : discarded;
    if (form->read)
        return form->read(reader, json, value);
    if (form->kind == FIELD_RECORD)
        return read_record(reader, form, json, value);
    if (form->kind == FIELD_LIST || form->kind == FIELD_MAP)
        return read_items(reader, form, json, holder);
    return field_read_value(reader, form, json, value);
}

bool field_read(struct field_reader *reader, const struct field *field, const cJSON *json,
                void *holder)
{
    if (field->nullable && cJSON_IsNull(json))
        return true;
    const struct field *form = field;
    while (form && !form_accepts(form, json))
        form = form->otherwise;
    if (!form)
        return field_refuse_type(reader, field, json);
    if (form->given.present)
        *(bool *)member(holder, form->given.offset) = true;
    return read_form(reader, form, json, holder) &&
           (!form->check || form->check(reader, json, holder));
}
