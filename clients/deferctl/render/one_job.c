#include "clients/deferctl/render/one_job.h"

#include "base/memory.h"
#include "base/paths.h"
#include "clients/deferctl/render/output_folder.h"
#include "clients/deferctl/render/video.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/job_edits.h"
#include "clients/deferctl/session/staging.h"
#include "clients/deferctl/session/terminal.h"
#include "protocol/job_only_frame.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct destination {
    enum { TO_FILE, TO_FOLDER, TO_STREAM } kind;
    char *path;
    bool chosen; /* by the user */
    int stream;
    const struct video_format *video; /* or NULL; with one, `kind` does not count */
    const struct local_job *local;
    struct output_folder folder;
};

static bool suits_only_output(const char *path, const struct job *job)
{
    return format_has_suffix(job->outputs[0].format, name_extension(path));
}

static bool is_one_image(const struct job *job)
{
    return job_image_count(job) == 1 &&
           (job_given_frame_count(job, job->frames.count) == 1 || job->outputs[0].stack);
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
    job_edits_prefer_format(local->json, format_names[named]);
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
    if (!disk_is_folder(path) && access(path, F_OK) == 0)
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

/* A file's or a folder's name, from a path without a suffix. Free the result. */
static char *name_from_stem(const struct destination *to, const char *stem, const char *infix)
{
    if (to->video)
        return memory_printf("%s%s.%s", stem, infix, to->video->name);
    const char *extension = is_one_image(&to->local->job) ? only_format(to->local)->suffix
                            : to->chosen                  ? "/"
                                                          : "";
    return memory_printf("%s%s%s", stem, infix, extension);
}

/* `folder` is a path's start. Free the result. */
static char *default_name(const struct destination *to, const char *folder, const char *infix)
{
    char *own = name_stem(strcmp(to->local->source, "-") == 0 ? "render" : to->local->source);
    char *stem = memory_printf("%s%s%s", folder, name_base(folder)[0] ? "/" : "", own);
    char *name = name_from_stem(to, stem, infix);
    free(stem);
    free(own);
    return name;
}

static bool place_in_batch(struct destination *to, const struct one_job *job, struct error *err)
{
    to->path = name_from_stem(to, job->stem, "");
    if (job_files_include(job->inputs, to->path)) {
        free(to->path);
        to->path = name_from_stem(to, job->stem, ".render");
    }
    char *folder = path_folder(job->stem);
    bool ok = disk_make_folder(folder, err);
    free(folder);
    return ok;
}

static bool place_video(struct destination *to, const char *given, struct error *err)
{
    const char *extension = name_extension(given);
    if (disk_is_stream(given))
        return FAIL(err, ERROR_LOCAL, "%s: a video needs a regular file", given);
    if (disk_is_folder(given) || !extension[0]) {
        to->path = default_name(to, given, "");
        return disk_make_folder(given, err);
    }
    to->path = memory_printf("%s", given);
    return video_format_named(extension + 1) == to->video ||
           FAIL(err, ERROR_LOCAL, "%s: the format is %s, so its name must end in .%s", given,
                to->video->name, to->video->name);
}

static bool choose_destination(struct destination *to, const struct one_job *one, const char *given,
                               struct local_job *local, struct connection *server,
                               struct error *err)
{
    const struct job *job = &local->job;
    to->chosen = given || one->stem;
    if (!one->stem && given && to->video)
        return place_video(to, given, err);
    if (!one->stem)
        to->path = given ? memory_printf("%s", given) : default_name(to, "", "");
    else if (!place_in_batch(to, one, err))
        return false;
    if (to->video)
        return true;
    const char *path = to->path;
    const char *extension = name_extension(path);
    if (one->stem)
        to->kind = is_one_image(job) ? TO_FILE : TO_FOLDER;
    else if (disk_is_stream(path))
        to->kind = TO_STREAM;
    else if (disk_is_folder(path))
        to->kind = TO_FOLDER;
    else if (given && extension[0] && video_format_named(extension + 1))
        return FAIL(err, ERROR_LOCAL, "%s: this names a video, and --format does not", path);
    else if (given && !name_check_format(path, err))
        return false;
    else if (is_one_image(job))
        to->kind = extension[0] || access(path, F_OK) == 0 ? TO_FILE : TO_FOLDER;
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
        to->path = default_name(to, "", ".render");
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

struct options one_job_options(const struct options *options)
{
    struct options for_job = *options;
    if (video_format_of(options)) {
        for_job.format = NULL;
        for_job.quality = 0;
    }
    return for_job;
}

bool one_job_render(const struct one_job *job, const struct options *options,
                    struct connection *server, struct error *err)
{
    struct local_job local = {0};
    struct options for_job = one_job_options(options);
    struct destination to = {.stream = -1, .local = &local, .video = video_format_of(options)};
    bool ok = local_job_load(&local, job->source, &for_job, server, err) &&
              choose_destination(&to, job, options->output, &local, server, err) &&
              (to.video ? video_render(to.path, options, &local, server, err)
                        : render_to(&to, &local, server, err));
    if (ok && !to.chosen)
        say(stdout, "%s", to.path);
    if (to.stream >= 0)
        close(to.stream);
    output_folder_release(&to.folder);
    free(to.path);
    local_job_release(&local);
    return ok;
}
