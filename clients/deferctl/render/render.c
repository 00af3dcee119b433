#include "clients/deferctl/render/render.h"

#include "base/memory.h"
#include "base/paths.h"
#include "clients/deferctl/render/output_folder.h"
#include "clients/deferctl/render/plan.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/staging.h"
#include "clients/deferctl/session/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct destination {
    enum { TO_FILE, TO_FOLDER, TO_STREAM } kind;
    char *path;
    bool chosen; /* by the user */
    int stream;
    const struct local_job *local;
    struct output_folder folder;
};

static bool suits_only_output(const char *path, const struct job *job)
{
    return format_has_suffix(job->outputs[0].format, name_extension(path));
}

static bool is_folder(const char *path)
{
    struct stat status;
    return !name_base(path)[0] || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

static bool is_one_image(const struct job *job)
{
    return job_image_count(job) == 1 && (job->frames.count == 1 || job->outputs[0].stack);
}

/* Gives the job's only output this format, unless it names one itself. Without outputs, exr gets
 * the light that it is made for, and not the tone-mapped picture. */
static void prefer_format(cJSON *job, const char *format)
{
    const cJSON *outputs = cJSON_GetObjectItem(job, "outputs");
    cJSON *output = cJSON_GetArrayItem(outputs, 0);
    const char *usual = strcmp(format, format_names[FORMAT_EXR]) == 0 ? "radiance" : "color";
    const char *channel = output ? cJSON_GetStringValue(output) : usual;
    if (!channel && !cJSON_HasObjectItem(output, "format")) {
        cJSON_AddStringToObject(output, "format", format);
    } else if (channel && !strchr(channel, ':')) {
        char *with_format = memory_printf("%s:%s", channel, format);
        member_set(job, "outputs", cJSON_CreateStringArray((const char *[]){with_format}, 1));
        free(with_format);
    }
}

static const struct format_row *only_format(const struct local_job *local)
{
    return &format_rows[local->job.outputs[0].format];
}

/* A name that ends in a format's suffix chooses that format, and must not contradict the job. */
static bool follow_suffix(const char *path, struct local_job *local, struct connection *server,
                          struct error *err)
{
    enum format named;
    if (!format_of_suffix(name_extension(path), &named) || suits_only_output(path, &local->job))
        return true;
    prefer_format(local->json, format_names[named]);
    if (!local_job_check(local, server, err))
        return false;
    const struct format_row *format = only_format(local);
    return suits_only_output(path, &local->job) ||
           FAIL(err, ERROR_LOCAL, "%s: the output's format is %s, so its name must end in %s", path,
                format->name, format->suffix);
}

static bool check_file(const char *path, struct local_job *local, struct connection *server,
                       struct error *err)
{
    if (!is_one_image(&local->job))
        return FAIL(err, ERROR_LOCAL, "%s: the job has several images; give -o a folder", path);
    if (!follow_suffix(path, local, server, err))
        return false;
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
    if (job_image_count(job) > 1)
        return FAIL(err, ERROR_LOCAL, "%s: the job has several %s; give -o a folder", to->path,
                    job->output_count > 1 ? "outputs" : "cameras");
    to->stream = disk_open_stream(to->path, err);
    return to->stream >= 0 &&
           (!isatty(to->stream) ||
            FAIL(err, ERROR_LOCAL, "will not write an image to a terminal; give -o a file"));
}

static char *default_name(const struct local_job *local, const char *suffix)
{
    char *stem = name_stem(strcmp(local->source, "-") == 0 ? "render" : local->source);
    const char *extension = is_one_image(&local->job) ? only_format(local)->suffix : "";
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
    if (disk_is_stream(path))
        to->kind = TO_STREAM;
    else if (is_folder(path))
        to->kind = TO_FOLDER;
    else if (given && !name_check_format(path, err))
        return false;
    else if (is_one_image(job))
        to->kind = name_extension(path)[0] || access(path, F_OK) == 0 ? TO_FILE : TO_FOLDER;
    else
        to->kind = given && name_is_image(path) ? TO_FILE : TO_FOLDER;

    return to->kind == TO_STREAM ? open_stream(to, job, err)
           : to->kind == TO_FILE ? check_file(path, local, server, err)
                                 : check_folder(path, job, err);
}

static bool store_file(struct destination *to, struct bytes content, struct error *err)
{
    if (!to->chosen && job_files_include(&to->local->files, to->path)) {
        free(to->path); /* chair.png is often the texture of chair.gltf */
        to->path = default_name(to->local, ".render");
    }
    return local_job_check_not_input(to->local, to->path, err) &&
           staging_add(to->path, content, err);
}

static bool store_image(void *context, const struct image_reply *image, struct error *err)
{
    struct destination *to = context;
    return to->kind == TO_STREAM   ? disk_append(to->stream, to->path, image->file, err)
           : to->kind == TO_FOLDER ? output_folder_add(&to->folder, image, err)
                                   : store_file(to, image->file, err);
}

static bool render_to(struct destination *to, struct local_job *local, struct connection *server,
                      struct error *err)
{
    to->folder = (struct output_folder){.path = to->path, .local = local};
    if (to->kind == TO_FOLDER && !output_folder_open(&to->folder, err))
        return false;
    struct exchange exchange = {.on_image = store_image, .context = to};
    bool ok = exchange_run(&exchange, local, server, err);
    exchange_say_warnings(&exchange);
    if (ok && to->kind == TO_FOLDER)
        ok = output_folder_finish(&to->folder, exchange.last.header, err);
    else if (to->kind == TO_FOLDER)
        output_folder_abandon(&to->folder, &exchange.last, err);
    reply_release(&exchange.last);
    return ok && staging_commit(err);
}

static enum exit_status render_images(const struct options *options, struct connection *server,
                                      struct error *err)
{
    struct local_job local = {0};
    struct destination to = {.stream = -1, .local = &local};
    bool ok = local_job_load(&local, options->operands[0], options, server, err) &&
              choose_destination(&to, options->output, &local, server, err) &&
              render_to(&to, &local, server, err);
    if (ok && !to.chosen)
        say(stdout, "%s", to.path);
    if (to.stream >= 0)
        close(to.stream);
    output_folder_release(&to.folder);
    free(to.path);
    local_job_release(&local);
    return ok ? STATUS_OK : STATUS_ERROR;
}

enum exit_status command_render(const struct options *options, struct connection *server,
                                struct error *err)
{
    if (options->plan)
        return command_render_plan(options, server, err);
    if (!options->frame.given)
        return render_images(options, server, err);
    error_set(err, ERROR_LOCAL, "--frame needs --plan");
    return STATUS_ERROR;
}
