#include "clients/deferctl/session/job_path.h"

#include "base/memory.h"
#include "clients/deferctl/session/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_STEPS = 32 };

struct step {
    char *key;
    bool is_index; /* unless it leads into an object */
};

struct steps {
    struct step items[MOST_STEPS];
    size_t count;
};

void member_set(cJSON *object, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObject(object, key);
    cJSON_AddItemToObject(object, key, value);
}

cJSON *output_from_text(const char *text)
{
    cJSON *output = cJSON_CreateObject();
    char *channel = memory_printf("%.*s", (int)strcspn(text, ":"), text);
    cJSON_AddStringToObject(output, "channel", channel);
    if (text[strlen(channel)])
        cJSON_AddStringToObject(output, "format", text + strlen(channel) + 1);
    free(channel);
    return output;
}

static bool split_path(const char *path, struct steps *steps)
{
    for (const char *at = path; *at || !steps->count;) {
        bool bracketed = *at == '[', quoted = bracketed && at[1] == '"';
        if (steps->count == MOST_STEPS || (steps->count && !bracketed && *at++ != '.'))
            return false;
        const char *key = at + bracketed + quoted;
        const char *end = bracketed ? strstr(key, quoted ? "\"]" : "]") : key + strcspn(key, ".[");
        if (!end || end == key)
            return false;
        steps->items[steps->count++] =
            (struct step){memory_printf("%.*s", (int)(end - key), key),
                          !quoted && key + strspn(key, "0123456789") == end};
        at = end + bracketed + quoted;
    }
    return true;
}

static cJSON *child_at(const cJSON *parent, const char *key)
{
    if (cJSON_IsArray(parent))
        return cJSON_GetArrayItem(parent, (int)strtol(key, NULL, 10));
    cJSON *exact = cJSON_GetObjectItemCaseSensitive(parent, key);
    return exact ? exact : cJSON_GetObjectItem(parent, key);
}

static void put_child(cJSON *parent, const char *key, cJSON *value)
{
    cJSON *old = child_at(parent, key);
    if (cJSON_IsNull(value)) {
        cJSON_Delete(cJSON_DetachItemViaPointer(parent, old));
        cJSON_Delete(value);
    } else if (cJSON_IsObject(parent) && old) {
        cJSON_ReplaceItemInObjectCaseSensitive(parent, old->string, value);
    } else if (cJSON_IsObject(parent)) {
        cJSON_AddItemToObject(parent, key, value);
    } else if (old) {
        cJSON_ReplaceItemViaPointer(parent, old, value);
    } else {
        cJSON_AddItemToArray(parent, value);
    }
}

static bool is_called(const char *key, const char *name)
{
    return key && strcasecmp(key, name) == 0;
}

/* What takes the place of `old`, which is absent or a shorthand, so that a path can go on. */
static cJSON *make_container(const cJSON *parent, const struct step *step, const cJSON *old)
{
    const char *text = cJSON_GetStringValue(old);
    if (!old && is_called(step->key, "outputs"))
        return cJSON_CreateStringArray((const char *[]){"color"}, 1);
    if (!old || cJSON_IsBool(old) || is_called(step->key, "background"))
        return step[1].is_index ? cJSON_CreateArray() : cJSON_CreateObject();
    if (text && is_called(parent->string, "outputs"))
        return output_from_text(text);
    bool is_map = is_called(step->key, "environment");
    if (!text || !(is_map || is_called(parent->string, "post")))
        return NULL;
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, is_map ? "map" : "effect", text);
    return object;
}

/* The object or list that the last step leads into. */
static cJSON *follow(cJSON *parent, const struct steps *steps, struct error *err)
{
    for (const struct step *step = steps->items;; step++) {
        if (cJSON_IsArray(parent) &&
            !(step->is_index && strtod(step->key, NULL) <= cJSON_GetArraySize(parent))) {
            error_set(err, ERROR_LOCAL, "\"%s\" is no place in a list of %d", step->key,
                      cJSON_GetArraySize(parent));
            return NULL;
        }
        if (step == &steps->items[steps->count - 1])
            return parent;
        cJSON *child = child_at(parent, step->key);
        bool is_color = is_called(step->key, "background") && !step[1].is_index;
        if (!cJSON_IsObject(child) && (!cJSON_IsArray(child) || is_color)) {
            if (!(child = make_container(parent, step, child))) {
                error_set(err, ERROR_LOCAL, "\"%s\" is not an object in this job", step->key);
                return NULL;
            }
            put_child(parent, step->key, child);
        }
        parent = child;
    }
}

bool job_path_set(cJSON *job, const char *path, cJSON *value, struct error *err)
{
    struct steps steps = {0};
    cJSON *parent = NULL;
    if (split_path(path, &steps))
        parent = follow(job, &steps, err);
    else
        error_set(err, ERROR_LOCAL, "not a path such as scene.objects[0].scale");
    if (parent) {
        put_child(parent, steps.items[steps.count - 1].key, value);
    } else {
        error_prefix(err, "cannot set %s", path);
        cJSON_Delete(value);
    }
    while (steps.count)
        free(steps.items[--steps.count].key);
    return parent;
}
