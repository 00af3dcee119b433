#include "clients/deferctl/render/video.h"

#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/exchange.h"
#include "clients/deferctl/session/job_path.h"
#include "clients/deferctl/session/staging.h"
#include "clients/deferctl/session/terminal.h"

#include <string.h>

enum { USUAL_FPS = 30, USUAL_SPIN_FRAMES = 120 };

const struct video_format *video_format_of(const struct options *options)
{
    const char *extension = options->output ? name_extension(options->output) : "";
    if (extension[0] && disk_is_folder(options->output))
        extension = "";
    return video_format_named(options->format ? options->format : extension + !!extension[0]);
}

static bool prepare_job(const char *path, struct local_job *local, struct connection *server,
                        struct error *err)
{
    const struct job *job = &local->job;
    if (job_view_count(job) > 1)
        return FAIL(err, ERROR_LOCAL, "%s: a video shows one camera, and the job has several",
                    path);
    if (job->output_count > 1 || format_rows[job->outputs[0].format].content != CONTENT_PICTURE)
        return FAIL(err, ERROR_LOCAL,
                    "%s: a video shows one output that is a picture; choose it with --channel",
                    path);
    return (job->outputs[0].format == FORMAT_PNG ||
            (job_path_set(local->json, "outputs[0].format", cJSON_CreateString("png"), err) &&
             job_path_set(local->json, "outputs[0].quality", cJSON_CreateNull(), err))) &&
           (job->frames.sequence != SEQUENCE_SINGLE ||
            job_path_set(local->json, "frames.spin", cJSON_CreateNumber(USUAL_SPIN_FRAMES), err)) &&
           local_job_check(local, server, err);
}

static bool add_frame(void *context, const struct image_reply *image, struct error *err)
{
    return ffmpeg_add_frame(context, image->file, err);
}

static void kill_on_signal(const void *context)
{
    ffmpeg_kill(context);
}

bool video_render(const char *path, const struct options *options, struct local_job *local,
                  struct connection *server, struct error *err)
{
    const char *staged = NULL;
    if (!prepare_job(path, local, server, err) || !local_job_check_not_input(local, path, err) ||
        !(staged = staging_add_empty(path, err)))
        return false;
    const struct job *job = &local->job;
    double own_fps = job->frames.sequence == SEQUENCE_ANIMATE ? job->frames.animate.fps : USUAL_FPS;
    struct video video = {video_format_of(options), job_view(job, 0).width, job_view(job, 0).height,
                          options->fps ? options->fps : own_fps, options->quality};
    struct ffmpeg ffmpeg = {0};
    struct exchange exchange = {.on_image = add_frame, .context = &ffmpeg};
    staging_on_signal(kill_on_signal, &ffmpeg);
    bool ok = ffmpeg_start(&ffmpeg, &video, staged, err) &&
              exchange_run(&exchange, local, server, err) && ffmpeg_finish(&ffmpeg, err);
    staging_on_signal(NULL, NULL);
    ffmpeg_kill(&ffmpeg);
    exchange_say_warnings(&exchange);
    reply_release(&exchange.last);
    return ok && local_job_check_not_input(local, path, err) && staging_commit(err);
}
