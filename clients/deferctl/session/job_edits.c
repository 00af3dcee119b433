#include "clients/deferctl/session/job_edits.h"

#include "base/memory.h"
#include "base/paths.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/job_path.h"
#include "clients/deferctl/session/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

struct editor {
    cJSON *job;
    const struct string_set *files;
    struct error *err;
};

/* NOLINTNEXTLINE(misc-no-recursion): json_parse has limited the depth. */
static void anchor_file_names(cJSON *value, const struct string_set *files)
{
    const char *name = cJSON_GetStringValue(value);
    if (name && name[0] != '/' && string_set_find(files, name, NULL) && access(name, F_OK) == 0) {
        char *folder = getcwd(NULL, 0), *path = memory_printf("%s/%s", folder ? folder : ".", name);
        cJSON_SetValuestring(value, path);
        free(path);
        free(folder);
    }
    for (cJSON *child = value->child; child; child = child->next)
        anchor_file_names(child, files);
}

static bool set(const struct editor *editor, const char *path, cJSON *value)
{
    if (editor->files)
        anchor_file_names(value, editor->files);
    return job_path_set(editor->job, path, value, editor->err);
}

static cJSON *text_of(const char *typed)
{
    char *utf8 = path_to_utf8(typed);
    cJSON *text = cJSON_CreateString(utf8);
    free(utf8);
    return text;
}

static cJSON *object_of(const char *key, cJSON *value)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToObject(object, key, value);
    return object;
}

/* A shell takes the quotes off text, so what is not JSON, and does not start like it, is text. */
static bool set_typed(const struct editor *editor, const char *path, const char *typed)
{
    cJSON *value = json_parse((struct bytes){(const uint8_t *)typed, strlen(typed)},
                              (unsigned)default_limits.job_nesting, ERROR_LOCAL, editor->err);
    if (value || !strspn(typed, "{[\""))
        return set(editor, path, value ? value : text_of(typed));
    error_prefix(editor->err, "the value for %s", path);
    return false;
}

static bool apply_assignment(const struct editor *editor, const char *assignment)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return FAIL(editor->err, ERROR_LOCAL,
                    "--set takes PATH=JSON, such as settings.exposure=2, not \"%s\"", assignment);
    char *typed = memory_printf("%.*s", (int)(equals - assignment), assignment);
    char *path = path_to_utf8(typed);
    bool ok = set_typed(editor, path, equals + 1);
    free(path);
    free(typed);
    return ok;
}

static bool set_background(const struct editor *editor, const char *typed)
{
    static const char *const named[][2] = {
        {"white", "#ffffff"}, {"black", "#000000"}, {"grey", "#808080"}, {"gray", "#808080"}};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (strcasecmp(typed, named[i][0]) == 0)
            typed = named[i][1];
    if (strspn(typed, "{["))
        return set_typed(editor, "scene.background", typed);
    if (name_extension(typed)[0])
        return set(editor, "scene.background", object_of("image", text_of(typed)));
    /* The # may be left out, since it starts a comment in a script. */
    const char *digits = typed + (typed[0] == '#');
    size_t count = strspn(digits, "0123456789abcdefABCDEF");
    char *color = digits[count] ? memory_printf("%s", typed)
                  : count == 3  ? memory_printf("#%c%c%c%c%c%c", digits[0], digits[0], digits[1],
                                                digits[1], digits[2], digits[2])
                                : memory_printf("#%s", digits);
    bool ok = set(editor, "scene.background", text_of(color));
    free(color);
    return ok;
}

static bool set_orbit(const struct editor *editor, const double angles[2])
{
    static const char *const placements[] = {"position", "look_at", "pose", "axes", "from_model"};
    for (size_t i = 0; i < COUNT_OF(placements); i++)
        cJSON_DeleteItemFromObject(cJSON_GetObjectItem(editor->job, "camera"), placements[i]);
    return set(editor, "camera.orbit.azimuth", cJSON_CreateNumber(angles[0])) &&
           set(editor, "camera.orbit.elevation", cJSON_CreateNumber(angles[1]));
}

static bool set_ground(const struct editor *editor)
{
    const cJSON *scene = cJSON_GetObjectItem(editor->job, "scene");
    return cJSON_IsObject(cJSON_GetObjectItem(scene, "ground")) ||
           set(editor, "scene.ground", cJSON_CreateTrue());
}

static cJSON *split_channels(const char *list)
{
    cJSON *outputs = cJSON_CreateArray();
    char *copy = path_to_utf8(list), *rest = NULL;
    for (char *name = strtok_r(copy, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest))
        cJSON_AddItemToArray(outputs, cJSON_CreateString(name));
    free(copy);
    return outputs;
}

/* The job's outputs, each as an object. Without any, exr gets the light that it is made for, and
 * not the tone-mapped picture. */
static cJSON *expand_outputs(cJSON *job, const char *format)
{
    const char *usual = strcasecmp(format, format_names[FORMAT_EXR]) == 0 ? "radiance" : "color";
    if (!cJSON_HasObjectItem(job, "outputs"))
        cJSON_AddItemToObject(job, "outputs", cJSON_CreateStringArray(&usual, 1));
    cJSON *outputs = cJSON_GetObjectItem(job, "outputs");
    if (!cJSON_IsArray(outputs))
        return NULL;
    for (cJSON *output = outputs->child, *next; output; output = next) {
        next = output->next;
        if (cJSON_IsString(output))
            cJSON_ReplaceItemViaPointer(outputs, output, output_from_text(output->valuestring));
    }
    return outputs;
}

void job_edits_prefer_format(cJSON *job, const char *format)
{
    cJSON *outputs = expand_outputs(job, format), *output;
    cJSON_ArrayForEach (output, outputs)
        if (cJSON_IsObject(output) && !cJSON_HasObjectItem(output, "format"))
            cJSON_AddItemToObject(output, "format", text_of(format));
}

static bool has_text(const cJSON *object, const char *key, const char *text)
{
    const char *value = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return value && strcasecmp(value, text) == 0;
}

/* A format that the job gives its data stays, and so does any that --channel gives. */
static void set_format(cJSON *job, const char *format, bool channels_given)
{
    format = strcasecmp(format, "jpg") == 0 ? format_names[FORMAT_JPEG] : format;
    cJSON *outputs = expand_outputs(job, format), *output;
    cJSON_ArrayForEach (output, outputs)
        if (!channels_given && has_text(output, "channel", "color"))
            cJSON_DeleteItemFromObject(output, "format");
    job_edits_prefer_format(job, format);
}

/* A lone output may yet get its format from the name of its file. */
static void set_quality(cJSON *job, int quality)
{
    cJSON *outputs = expand_outputs(job, ""), *output;
    cJSON_ArrayForEach (output, outputs) {
        bool wanted = cJSON_IsObject(output) && output == outputs->child && !output->next;
        for (enum format format = 0; format < FORMAT_COUNT; format++)
            wanted |= format_rows[format].lossy && has_text(output, "format", format_names[format]);
        if (wanted)
            member_set(output, "quality", cJSON_CreateNumber(quality));
    }
}

bool job_edits_name_files(const struct options *options)
{
    return options->background || options->environment || options->assignment_count;
}

bool job_edits_apply(cJSON *job, const struct options *options, const struct string_set *files,
                     struct error *err)
{
    if (!cJSON_IsObject(job))
        return true; /* the parser has the words for that */
    if (options->width) {
        member_set(job, "width", cJSON_CreateNumber(options->width));
        member_set(job, "height", cJSON_CreateNumber(options->height));
    }
    if (options->channels)
        member_set(job, "outputs", split_channels(options->channels));
    if (options->turntable)
        member_set(job, "frames", object_of("turntable", cJSON_CreateNumber(options->turntable)));
    if (options->spin)
        member_set(job, "frames", object_of("spin", cJSON_CreateNumber(options->spin)));
    struct editor editor = {job, files, err};
    bool ok = (!options->background || set_background(&editor, options->background)) &&
              (!options->orbit.given || set_orbit(&editor, options->orbit.value)) &&
              (!options->environment ||
               set(&editor, "scene.environment.map", text_of(options->environment))) &&
              (!options->ground || set_ground(&editor)) &&
              (!options->up || set(&editor, "scene.up", text_of(options->up)));
    for (size_t i = 0; ok && i < options->assignment_count; i++)
        ok = apply_assignment(&editor, options->assignments[i]);
    if (options->format)
        set_format(job, options->format, options->channels);
    if (options->quality)
        set_quality(job, options->quality);
    return ok;
}
