#include "protocol/job_schema.h"

#include "protocol/field_messages.h"
#include "protocol/job_fields.h"

static cJSON *field_schema(const struct field *field, cJSON *definitions);

static cJSON *typed(const char *type)
{
    cJSON *schema = cJSON_CreateObject();
    cJSON_AddStringToObject(schema, "type", type);
    return schema;
}

static cJSON *wrapped(const char *key, cJSON *value)
{
    cJSON *schema = cJSON_CreateObject();
    cJSON_AddItemToObject(schema, key, value);
    return schema;
}

/* Adds to the array `key`, which it makes if need be. */
static void append(cJSON *schema, const char *key, cJSON *item)
{
    cJSON *array = cJSON_GetObjectItemCaseSensitive(schema, key);
    cJSON_AddItemToArray(array ? array : cJSON_AddArrayToObject(schema, key), item);
}

static cJSON *either(cJSON *a, cJSON *b)
{
    cJSON *schema = cJSON_CreateObject();
    append(schema, "anyOf", a);
    append(schema, "anyOf", b);
    return schema;
}

static cJSON *number_between(const char *type, double min, double max)
{
    cJSON *schema = typed(type);
    cJSON_AddNumberToObject(schema, "minimum", min);
    cJSON_AddNumberToObject(schema, "maximum", max);
    return schema;
}

static cJSON *any_number(void)
{
    return wrapped("$ref", cJSON_CreateString("#/definitions/number"));
}

/* `most` is 0 for any number of items. */
static cJSON *list_of(cJSON *item, int least, int most)
{
    cJSON *schema = typed("array");
    cJSON_AddItemToObject(schema, "items", item);
    if (least)
        cJSON_AddNumberToObject(schema, "minItems", least);
    if (most)
        cJSON_AddNumberToObject(schema, "maxItems", most);
    return schema;
}

static cJSON *one_of_names(const char *const *names)
{
    return wrapped("enum", cJSON_CreateStringArray(names, (int)names_count(names)));
}

static cJSON *text_like(const char *pattern)
{
    cJSON *schema = typed("string");
    cJSON_AddStringToObject(schema, "pattern", pattern);
    return schema;
}

static cJSON *requiring(const char *key)
{
    return wrapped("required", cJSON_CreateStringArray(&key, 1));
}

static cJSON *color_schema(const struct field *form)
{
    cJSON *components = cJSON_CreateArray();
    for (int i = 0; i < 4; i++)
        cJSON_AddItemToArray(components, number_between("number", 0, i < 3 ? form->max : 1));
    cJSON *schema = either(text_like("^#([0-9a-fA-F]{2}){3,4}$"), list_of(components, 3, 4));
    if (form->names)
        append(schema, "anyOf", one_of_names(form->names));
    return schema;
}

static cJSON *number_schema(const struct field *form)
{
    if (form->bounded)
        return number_between(form->kind == FIELD_INT ? "integer" : "number", form->min, form->max);
    if (!form->allowed)
        return any_number();
    cJSON *schema = cJSON_CreateObject();
    for (const int *allowed = form->allowed; *allowed; allowed++)
        append(schema, "enum", cJSON_CreateNumber(*allowed));
    return schema;
}

/* What giving `field` demands of the record's other fields, or NULL. */
static cJSON *dependency_schema(const struct record *record, const struct field *field)
{
    cJSON *others = cJSON_CreateObject();
    for (size_t i = 0; i < record->field_count; i++)
        if (fields_exclude(field, &record->fields[i]))
            cJSON_AddFalseToObject(others, record->fields[i].key);
    if (field->strict) {
        const struct field *first = &record->fields[0];
        cJSON *values = cJSON_AddObjectToObject(others, first->key);
        for (int i = 0; first->names[i]; i++)
            if (field_applies(field, i))
                append(values, "enum", cJSON_CreateString(first->names[i]));
    }
    if (others->child)
        return wrapped("properties", others);
    cJSON_Delete(others);
    return NULL;
}

static cJSON *property_schema(const struct field *field, cJSON *definitions)
{
    cJSON *schema = field_schema(field, definitions);
    if (cJSON_HasObjectItem(schema, "$ref")) { /* draft 7 ignores what stands beside one */
        cJSON *reference = schema;
        append(schema = cJSON_CreateObject(), "allOf", reference);
    }
    struct phrase description = {""}, fallback = field_describe_default(field);
    phrase_add(&description, "%s.", field->doc);
    if (fallback.text[0])
        phrase_add(&description, " Default: %s.", fallback.text);
    cJSON_AddStringToObject(schema, "description", description.text);
    return schema;
}

static void fill_record(cJSON *schema, const struct record *record, cJSON *definitions)
{
    cJSON_AddStringToObject(schema, "type", "object");
    cJSON_AddFalseToObject(schema, "additionalProperties");
    cJSON *properties = cJSON_AddObjectToObject(schema, "properties");
    cJSON *dependencies = cJSON_AddObjectToObject(schema, "dependencies");
    for (size_t i = 0; i < record->field_count; i++) {
        const struct field *field = &record->fields[i];
        cJSON_AddItemToObject(properties, field->key, property_schema(field, definitions));
        cJSON *dependency = dependency_schema(record, field);
        if (dependency)
            cJSON_AddItemToObject(dependencies, field->key, dependency);
        if (field->required)
            append(schema, "required", cJSON_CreateString(field->key));
        if (field->group && field->group == record->required_group)
            append(schema, "anyOf", requiring(field->key));
    }
    cJSON_AddTrueToObject(properties, "comment");
    cJSON_AddTrueToObject(properties, "$schema");
    if (!dependencies->child)
        cJSON_DeleteItemFromObject(schema, "dependencies");
}

static cJSON *shorthand_schema(const struct record *record, cJSON *definitions)
{
    cJSON *first = field_schema(&record->fields[0], definitions);
    if (record->shorthand == 1)
        return first;
    for (const char *const *a = record->fields[0].names; *a; a++) {
        for (const char *const *b = record->fields[1].names; *b; b++) {
            struct phrase both = {""};
            phrase_add(&both, "%s:%s", *a, *b);
            append(first, "enum", cJSON_CreateString(both.text));
        }
    }
    return first;
}

static cJSON *record_schema(const struct record *record, cJSON *definitions)
{
    if (!cJSON_HasObjectItem(definitions, record->name))
        fill_record(cJSON_AddObjectToObject(definitions, record->name), record, definitions);
    struct phrase address = {""};
    phrase_add(&address, "#/definitions/%s", record->name);
    cJSON *reference = wrapped("$ref", cJSON_CreateString(address.text));
    return record->shorthand ? either(reference, shorthand_schema(record, definitions)) : reference;
}

static cJSON *form_schema(const struct field *form, cJSON *definitions)
{
    switch (form->kind) {
    case FIELD_BOOL:
        return typed("boolean");
    case FIELD_INT:
    case FIELD_NUMBER:
        return number_schema(form);
    case FIELD_ENUM:
        return one_of_names(form->names);
    case FIELD_TEXT:
    case FIELD_FILE:
        return text_like(form->pattern ? form->pattern : "[\\s\\S]");
    case FIELD_VECTOR: {
        cJSON *whole = list_of(any_number(), form->length, form->length);
        return form->repeats ? either(whole, either(any_number(), list_of(any_number(), 1, 1)))
                             : whole;
    }
    case FIELD_ROTATION:
        return list_of(any_number(), 3, 4);
    case FIELD_COLOR:
        return color_schema(form);
    case FIELD_MATRIX:
        return list_of(list_of(any_number(), 4, 4), 4, 4);
    case FIELD_NUMBERS:
        return either(list_of(any_number(), 0, 0), list_of(list_of(any_number(), 1, 0), 0, 0));
    case FIELD_RECORD:
        return record_schema(form->record, definitions);
    case FIELD_LIST:
        return list_of(field_schema(form->item, definitions), form->nonempty, 0);
    default: {
        cJSON *map = typed("object");
        cJSON_AddItemToObject(map, "additionalProperties", field_schema(form->item, definitions));
        return map;
    }
    }
}

static cJSON *field_schema(const struct field *field, cJSON *definitions)
{
    cJSON *schema = form_schema(field, definitions);
    if (field->otherwise)
        schema = either(schema, field_schema(field->otherwise, definitions));
    return field->nullable ? either(schema, typed("null")) : schema;
}

cJSON *job_schema(void)
{
    cJSON *schema =
        wrapped("$schema", cJSON_CreateString("http://json-schema.org/draft-07/schema#"));
    cJSON_AddStringToObject(schema, "title", "deferd job");
    cJSON *definitions =
        wrapped("number", number_between("number", -LARGEST_NUMBER, LARGEST_NUMBER));
    fill_record(schema, job_field.record, definitions);
    cJSON_AddItemToObject(schema, "definitions", definitions);
    return schema;
}
