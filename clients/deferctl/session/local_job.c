#include "clients/deferctl/session/local_job.h"

#include "base/memory.h"
#include "base/paths.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/job_edits.h"
#include "clients/deferctl/session/terminal.h"
#include "protocol/job_parse.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unistr.h>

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

static cJSON *job_of_model(const char *name)
{
    cJSON *job = cJSON_CreateObject();
    job_path_set(job, "scene.objects[0].model", cJSON_CreateString(name), &(struct error){0});
    return job;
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
    local->json = job_of_model(name);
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

/* Only the parser knows which texts name files, so flags that may are applied a second time. */
static bool apply_options(struct local_job *local, const struct options *options,
                          struct connection *server, struct error *err)
{
    cJSON *original = job_edits_name_files(options) ? cJSON_Duplicate(local->json, true) : NULL;
    bool ok =
        job_edits_apply(local->json, options, NULL, err) && local_job_check(local, server, err);
    if (!original)
        return ok;
    cJSON_Delete(local->json);
    local->json = original;
    return ok && job_edits_apply(local->json, options, &local->job.named_files, err) &&
           local_job_check(local, server, err);
}

bool local_job_try_options(const struct options *options, struct connection *server,
                           struct error *err)
{
    struct local_job local = {.json = job_of_model("model")};
    bool ok = apply_options(&local, options, server, err);
    local_job_release(&local);
    return ok;
}

bool local_job_load(struct local_job *local, const char *source, const struct options *options,
                    struct connection *server, struct error *err)
{
    local->source = source;
    if (!connection_prepare(server, err) ||
        !(is_model(source) ? wrap_model(local, server, err) : read_job(local, server, err)))
        return false;
    return apply_options(local, options, server, err) &&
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
