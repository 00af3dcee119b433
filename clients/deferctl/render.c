/* deferctl render: where each image goes. */
#include "clients/deferctl/disk.h"
#include "clients/deferctl/exchange.h"
#include "clients/deferctl/terminal.h"
#include "protocol/memory.h"
#include "protocol/paths.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct destination {
    enum { TO_FILE, TO_FOLDER, TO_STREAM } kind;
    char *path;
    bool chosen; /* by the user */
    int stream;
    const struct local_job *local;
    cJSON *headers; /* of the images in a folder */
};

static const char *extension_of(enum format format)
{
    return format == FORMAT_NPY ? ".npy" : ".png";
}

static bool has_extension(const char *path, const char *extension)
{
    return strcasecmp(name_extension(path), extension) == 0;
}

static bool is_folder(const char *path)
{
    struct stat status;
    return !name_base(path)[0] || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

static bool is_one_image(const struct job *job)
{
    return job->output_count == 1 && job->frames.count == 1;
}

/* Makes the job's only output an .npy file, unless it names a format itself. */
static void prefer_npy(cJSON *job)
{
    const cJSON *outputs = cJSON_GetObjectItem(job, "outputs");
    cJSON *output = cJSON_GetArrayItem(outputs, 0);
    const char *channel = output ? cJSON_GetStringValue(output) : "color";
    if (!channel && !cJSON_HasObjectItem(output, "format")) {
        cJSON_AddStringToObject(output, "format", "npy");
    } else if (channel && !strchr(channel, ':')) {
        char *with_format = memory_printf("%s:npy", channel);
        member_set(job, "outputs", cJSON_CreateStringArray((const char *[]){with_format}, 1));
        free(with_format);
    }
}

static bool check_file(const char *path, struct local_job *local, struct connection *server,
                       struct error *err)
{
    if (!is_one_image(&local->job))
        return FAIL(err, ERROR_LOCAL, "%s: the job has several images; give -o a folder", path);
    bool npy = has_extension(path, ".npy");
    if (npy) {
        prefer_npy(local->json);
        if (!local_job_check(local, server, err))
            return false;
    }
    enum format format = local->job.outputs[0].format;
    if ((npy || has_extension(path, ".png")) && !has_extension(path, extension_of(format)))
        return FAIL(err, ERROR_LOCAL, "%s: the output's format is %s, so its name must end in %s",
                    path, format_names[format], extension_of(format));
    char *folder = path_folder(path);
    bool ok = access(folder[0] ? folder : ".", W_OK) == 0 || FAIL_ERRNO(err, path);
    free(folder);
    return ok;
}

static bool check_folder(const char *path, const struct job *job, struct error *err)
{
    if (!is_folder(path) && access(path, F_OK) == 0)
        return FAIL(err, ERROR_LOCAL, "%s: not a folder; give -o a folder", path);
    for (size_t i = 0; i < job->output_count; i++)
        if (strchr(job->outputs[i].name, '/'))
            return FAIL(err, ERROR_LOCAL, "the output name \"%s\" cannot be a file's name",
                        job->outputs[i].name);
    return true;
}

static bool open_stream(struct destination *to, const struct job *job, struct error *err)
{
    if (job->output_count > 1)
        return FAIL(err, ERROR_LOCAL, "%s: the job has several outputs; give -o a folder",
                    to->path);
    to->stream = disk_open_stream(to->path, err);
    return to->stream >= 0 &&
           (!isatty(to->stream) ||
            FAIL(err, ERROR_LOCAL, "will not write an image to a terminal; give -o a file"));
}

static char *default_name(const struct local_job *local, const char *suffix)
{
    char *stem = name_stem(strcmp(local->source, "-") == 0 ? "render" : local->source);
    const char *extension =
        is_one_image(&local->job) ? extension_of(local->job.outputs[0].format) : "";
    char *name = memory_printf("%s%s%s", stem, suffix, extension);
    free(stem);
    return name;
}

static bool choose_destination(struct destination *to, const char *given, struct local_job *local,
                               struct connection *server, struct error *err)
{
    const struct job *job = &local->job;
    to->chosen = given;
    const char *path = to->path = given ? memory_printf("%s", given) : default_name(local, "");
    bool image_name = has_extension(path, ".png") || has_extension(path, ".npy");
    if (disk_is_stream(path))
        to->kind = TO_STREAM;
    else if (is_folder(path))
        to->kind = TO_FOLDER;
    else if (given && !name_check_format(path, err))
        return false;
    else if (is_one_image(job))
        to->kind = name_extension(path)[0] || access(path, F_OK) == 0 ? TO_FILE : TO_FOLDER;
    else
        to->kind = given && image_name ? TO_FILE : TO_FOLDER;

    return to->kind == TO_STREAM ? open_stream(to, job, err)
           : to->kind == TO_FILE ? check_file(path, local, server, err)
                                 : check_folder(path, job, err);
}

/* A file that replaces another waits for the job's success; a new one is there at once. */
static bool store(const struct destination *to, const char *path, struct bytes content,
                  struct error *err)
{
    if (job_files_include(&to->local->files, path) || disk_same_file(path, to->local->source))
        return FAIL(err, ERROR_LOCAL, "%s: the job reads this file; choose another with -o", path);
    bool replaces = access(path, F_OK) == 0 && !disk_is_stream(path);
    return replaces ? disk_stage(path, content, err) : disk_write(path, content, err);
}

/* Free the result. */
static char *path_in_folder(const struct destination *to, size_t output_index, size_t frame)
{
    const struct job *job = &to->local->job;
    const struct job_output *output = &job->outputs[output_index];
    char number[32] = "";
    if (job->frames.sequence != SEQUENCE_SINGLE)
        snprintf(number, sizeof number, ".%06zu", frame);
    return memory_printf("%s/%s%s%s", to->path, output->name, number, extension_of(output->format));
}

static bool store_in_folder(struct destination *to, const struct image_reply *image,
                            struct error *err)
{
    char *path = path_in_folder(to, image->output, image->frame);
    bool ok = (to->headers->child || disk_make_folder(to->path, err)) &&
              store(to, path, image->file, err);
    if (ok) {
        cJSON *header = cJSON_Duplicate(image->header, true);
        member_set(header, "file", cJSON_CreateString(name_base(path)));
        char *text = cJSON_PrintUnformatted(header); /* a tenth of the tree's memory */
        cJSON_AddItemToArray(to->headers, cJSON_CreateRaw(text));
        free(text);
        cJSON_Delete(header);
    }
    free(path);
    return ok;
}

static bool store_image(void *context, const struct image_reply *image, struct error *err)
{
    struct destination *to = context;
    if (to->kind == TO_STREAM)
        return disk_append(to->stream, to->path, image->file, err);
    if (to->kind == TO_FOLDER)
        return store_in_folder(to, image, err);
    if (!to->chosen && job_files_include(&to->local->files, to->path)) {
        free(to->path); /* chair.png is often the texture of chair.gltf */
        to->path = default_name(to->local, ".render");
    }
    return store(to, to->path, image->file, err);
}

/* After a failure this describes the frames that are there, but never replaces an earlier one. */
static bool store_result(const struct destination *to, const struct reply *last, struct error *err)
{
    cJSON *result = cJSON_CreateObject();
    cJSON_AddItemReferenceToObject(result, "frames", to->headers);
    cJSON_AddItemReferenceToObject(result, last->type, last->header);
    char *text = cJSON_PrintUnformatted(result), *line = memory_printf("%s\n", text);
    char *path = memory_printf("%s/result.json", to->path);
    bool ok = store(to, path, (struct bytes){(uint8_t *)line, strlen(line)}, err);
    free(path);
    free(line);
    free(text);
    cJSON_Delete(result);
    return ok;
}

static void warn_of_older_frames(const struct destination *to)
{
    const struct job *job = &to->local->job;
    size_t frames = (size_t)cJSON_GetArraySize(to->headers) / job->output_count;
    char *next = path_in_folder(to, 0, frames);
    if (job->frames.sequence != SEQUENCE_SINGLE && access(next, F_OK) == 0)
        say(stderr, "deferctl: warning: %s and those after it are left from a longer sequence",
            next);
    free(next);
}

static bool render_to(struct destination *to, struct local_job *local, struct connection *server,
                      struct error *err)
{
    struct exchange exchange = {.on_image = store_image, .context = to};
    bool ok = exchange_run(&exchange, local, server, err);
    exchange_say_warnings(&exchange);
    if (to->headers->child && ok)
        ok = store_result(to, &exchange.last, err);
    else if (to->headers->child && strcmp(exchange.last.type, "error") == 0)
        store_result(to, &exchange.last, &(struct error){0});
    reply_release(&exchange.last);
    return ok && disk_commit(err);
}

enum exit_status command_render(const struct options *options, struct connection *server,
                                struct error *err)
{
    struct local_job local = {0};
    struct destination to = {.stream = -1, .local = &local, .headers = cJSON_CreateArray()};
    bool ok = local_job_load(&local, options->operands[0], options, server, err) &&
              choose_destination(&to, options->output, &local, server, err) &&
              render_to(&to, &local, server, err);
    if (ok && to.kind == TO_FOLDER)
        warn_of_older_frames(&to);
    if (ok && !to.chosen)
        say(stdout, "%s", to.path);
    if (to.stream >= 0)
        close(to.stream);
    cJSON_Delete(to.headers);
    free(to.path);
    local_job_release(&local);
    return ok ? STATUS_OK : STATUS_ERROR;
}
