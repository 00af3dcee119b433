#include "clients/deferctl/session/local_job.h"

#include "base/memory.h"
#include "base/paths.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/terminal.h"
#include "protocol/job_parse.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unistr.h>

void member_set(cJSON *object, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObject(object, key);
    cJSON_AddItemToObject(object, key, value);
}

static bool is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Not standard input, a pipe or a missing file. */
static bool names_a_file(const char *source)
{
    return is_regular(source) && !disk_is_stream(source) && strcmp(source, "/dev/stdin") != 0;
}

/* Of the formats of models, only glTF starts as a job does. */
static bool is_model(const char *source)
{
    const char *extension = name_extension(source);
    if (strcasecmp(extension, ".json") == 0 || (!extension[0] && !names_a_file(source)))
        return false;
    FILE *file =
        strcasecmp(extension, ".gltf") != 0 && is_regular(source) ? fopen(source, "re") : NULL;
    if (!file)
        return true;
    char start[256] = {0};
    size_t length = fread(start, 1, sizeof start - 1, file);
    fclose(file);
    return strlen(start) != length || start[strspn(start, "\xef\xbb\xbf \t\r\n")] != '{';
}

/* A model that is not here may be under the server's --assets, by the name as typed. */
static bool wrap_model(struct local_job *local, const struct connection *server, struct error *err)
{
    bool here = access(local->source, F_OK) == 0;
    if (!here && !server->address && !getenv("DEFERD_ASSETS"))
        return FAIL_ERRNO(err, local->source);
    const char *name = here ? name_base(local->source) : local->source;
    if (u8_check((const uint8_t *)name, strlen(name)))
        return FAIL(err, ERROR_LOCAL, "%s: a model's name must be UTF-8", local->source);
    local->folder = path_folder(here ? local->source : "");
    local->json = cJSON_CreateObject();
    cJSON *scene = cJSON_AddObjectToObject(local->json, "scene"), *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "model", name);
    cJSON_AddItemToArray(cJSON_AddArrayToObject(scene, "objects"), object);
    return true;
}

static bool read_text(int file, const char *name, struct connection *server, struct buffer *text,
                      struct error *err)
{
    struct limits limits = default_limits;
    if (!disk_read_some(file, name, limits.job_bytes, text, err))
        return false;
    if (text->size > limits.job_bytes && !(connection_limits(server, &limits, err) &&
                                           disk_read_some(file, name, limits.job_bytes, text, err)))
        return false;
    return text->size <= limits.job_bytes ||
           FAIL(err, ERROR_LIMIT,
                "%s: larger than the server's limit of %" PRIu64 " bytes for a job", name,
                limits.job_bytes);
}

static bool read_job(struct local_job *local, struct connection *server, struct error *err)
{
    bool piped = strcmp(local->source, "-") == 0;
    const char *name = piped ? "standard input" : local->source;
    int file = piped ? STDIN_FILENO : open(name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return FAIL_ERRNO(err, name);
    local->folder = path_folder(names_a_file(local->source) ? local->source : "");
    struct buffer text = {0};
    if (read_text(file, name, server, &text, err)) {
        local->json = json_parse(buffer_view(&text), (unsigned)default_limits.job_nesting,
                                 ERROR_INVALID_JOB, err);
        if (!local->json)
            error_prefix(err, "%s", name);
    }
    buffer_release(&text);
    if (!piped)
        close(file);
    return local->json;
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

static void apply_options(cJSON *job, const struct options *options)
{
    if (options->width) {
        member_set(job, "width", cJSON_CreateNumber(options->width));
        member_set(job, "height", cJSON_CreateNumber(options->height));
    }
    if (options->channels)
        member_set(job, "outputs", split_channels(options->channels));
    if (options->turntable) {
        cJSON *frames = cJSON_CreateObject();
        cJSON_AddNumberToObject(frames, "turntable", options->turntable);
        member_set(job, "frames", frames);
    }
}

bool local_job_check(struct local_job *local, struct connection *server, struct error *err)
{
    job_release(&local->job);
    if (job_parse(&local->job, local->json, &default_limits, err))
        return true;
    struct limits limits;
    if (err->code != ERROR_LIMIT || !connection_limits(server, &limits, err))
        return false;
    job_release(&local->job);
    return job_parse(&local->job, local->json, &limits, err);
}

bool local_job_load(struct local_job *local, const char *source, const struct options *options,
                    struct connection *server, struct error *err)
{
    local->source = source;
    if (!connection_prepare(server, err) ||
        !(is_model(source) ? wrap_model(local, server, err) : read_job(local, server, err)))
        return false;
    if (cJSON_IsObject(local->json))
        apply_options(local->json, options);
    return local_job_check(local, server, err) &&
           job_files_collect(&local->files, &local->job, local->folder, options->root, server, err);
}

bool local_job_reads(const struct local_job *local, const char *path)
{
    return job_files_include(&local->files, path) || disk_same_file(path, local->source);
}

bool local_job_check_not_input(const struct local_job *local, const char *path, struct error *err)
{
    return !local_job_reads(local, path) ||
           FAIL(err, ERROR_LOCAL, "%s: the job reads this file; choose another with -o", path);
}

void local_job_release(struct local_job *local)
{
    job_files_release(&local->files);
    job_release(&local->job);
    cJSON_Delete(local->json);
    free(local->folder);
    *local = (struct local_job){0};
}
