#include "renderer/assets/models/gltf/json.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 3, 4))) static void write_place(char *place, size_t size,
                                                              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, size, format, arguments);
    va_end(arguments);
}

static void place_of_field(char *place, const struct item *item, const char *key)
{
    write_place(place, sizeof item->place, "%s%s%s", item->place, *item->place ? "." : "", key);
}

const cJSON *gltf_field(const struct item *item, const char *key)
{
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(item->json, key);
    return cJSON_IsNull(value) ? NULL : value;
}

bool gltf_require(struct gltf *gltf, const struct item *item, const char *key)
{
    return gltf_field(item, key) ? gltf_ok(gltf) : GLTF_FAIL(gltf, item, "%s is missing", key);
}

static const cJSON *typed_field(struct gltf *gltf, const struct item *item, const char *key,
                                cJSON_bool (*has_type)(const cJSON *), const char *type)
{
    const cJSON *value = gltf_field(item, key);
    if (!value || has_type(value))
        return value;
    (void)GLTF_FAIL(gltf, item, "%s must be %s", key, type);
    return NULL;
}

struct item gltf_object(struct gltf *gltf, const struct item *item, const char *key)
{
    struct item object = {.json = typed_field(gltf, item, key, cJSON_IsObject, "an object")};
    if (object.json)
        place_of_field(object.place, item, key);
    return object;
}

struct item gltf_extension(struct gltf *gltf, const struct item *item, const char *name)
{
    struct item extensions = gltf_object(gltf, item, "extensions");
    return gltf_object(gltf, &extensions, name);
}

const cJSON *gltf_array(struct gltf *gltf, const struct item *item, const char *key)
{
    return typed_field(gltf, item, key, cJSON_IsArray, "an array");
}

struct list gltf_list(struct gltf *gltf, const struct item *item, const char *key)
{
    const cJSON *array = gltf_array(gltf, item, key), *element;
    struct list list = {0};
    place_of_field(list.place, item, key);
    size_t count = cJSON_GetArraySize(array);
    list.items = ARENA_NEW(&gltf->loader->scratch, const cJSON *, count);
    list.results = ARENA_NEW(&gltf->loader->scratch, void *, count);
    cJSON_ArrayForEach (element, array) {
        if (!cJSON_IsObject(element)) {
            (void)GLTF_FAIL(gltf, item, "%s[%zu] must be an object", key, list.count);
            break;
        }
        list.items[list.count++] = element;
    }
    return list;
}

struct item gltf_list_item(const struct list *list, size_t index)
{
    struct item item = {.json = list->items[index]};
    write_place(item.place, sizeof item.place, "%s[%zu]", list->place, index);
    return item;
}

bool gltf_bool(struct gltf *gltf, const struct item *item, const char *key)
{
    return cJSON_IsTrue(typed_field(gltf, item, key, cJSON_IsBool, "true or false"));
}

const char *gltf_string(struct gltf *gltf, const struct item *item, const char *key,
                        const char *fallback)
{
    const cJSON *value = typed_field(gltf, item, key, cJSON_IsString, "a string");
    return value ? value->valuestring : fallback;
}

const char *gltf_name(struct gltf *gltf, const struct item *item)
{
    const char *name = gltf_string(gltf, item, "name", NULL);
    return name ? arena_strdup(gltf->loader->arena, name) : "";
}

int gltf_choice(struct gltf *gltf, const struct item *item, const char *key,
                const char *const *names)
{
    const char *text = gltf_string(gltf, item, key, names[0]);
    for (int i = 0; names[i]; i++)
        if (strcmp(text, names[i]) == 0)
            return i;
    (void)GLTF_FAIL(gltf, item, "%s has the unknown value \"%s\"", key, text);
    return 0;
}

static cJSON_bool is_finite(const cJSON *value)
{
    return cJSON_IsNumber(value) && fabs(value->valuedouble) <= FLT_MAX;
}

static cJSON_bool is_size(const cJSON *value)
{
    return cJSON_IsNumber(value) && value->valuedouble >= 0 && value->valuedouble <= 0x1p53 &&
           value->valuedouble == floor(value->valuedouble);
}

double gltf_number(struct gltf *gltf, const struct item *item, const char *key, double fallback)
{
    const cJSON *value = typed_field(gltf, item, key, is_finite, "a finite number");
    return value ? value->valuedouble : fallback;
}

bool gltf_numbers(struct gltf *gltf, const struct item *item, const char *key, double *values,
                  size_t count)
{
    const cJSON *array = gltf_array(gltf, item, key);
    if (!array)
        return false;
    const cJSON *element = array->child;
    size_t found = 0;
    for (; found < count && element && is_finite(element); element = element->next)
        values[found++] = element->valuedouble;
    if (found < count || element)
        return GLTF_FAIL(gltf, item, "%s must be %zu finite numbers", key, count);
    return true;
}

size_t gltf_size(struct gltf *gltf, const struct item *item, const char *key, size_t fallback)
{
    const cJSON *value = typed_field(gltf, item, key, is_size, "a whole number, 0 or more");
    return value ? (size_t)value->valuedouble : fallback;
}

int gltf_index_value(struct gltf *gltf, const struct item *item, const char *key,
                     const cJSON *value, const struct list *list)
{
    if (!is_size(value))
        (void)GLTF_FAIL(gltf, item, "%s must name one of the %s by its number", key, list->place);
    else if (value->valuedouble >= (double)list->count)
        (void)GLTF_FAIL(gltf, item, "%s names %s[%.0f], but the file has %zu", key, list->place,
                        value->valuedouble, list->count);
    return gltf_ok(gltf) ? value->valueint : GLTF_NONE;
}

int gltf_index(struct gltf *gltf, const struct item *item, const char *key, const struct list *list)
{
    const cJSON *value = gltf_field(item, key);
    return value ? gltf_index_value(gltf, item, key, value, list) : GLTF_NONE;
}
