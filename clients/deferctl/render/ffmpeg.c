#include "clients/deferctl/render/ffmpeg.h"

#include "base/memory.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_ARGUMENTS = 64,
    USUAL_QUALITY = 80,
    MOST_GIF_FPS = 50, /* browsers show a shorter frame for a tenth of a second */
    /* H.264's level 5.2, which phones decode. */
    MOST_SIDE = 4096,
    MOST_MACROBLOCKS = 36864,
};

#define SRGB_TAGS                                                                      \
    "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1", \
        "-color_range", "tv"

static const struct video_format formats[] = {
    {"mp4", (const char *const[]){"-c:v", "libx264", "-movflags", "+faststart", SRGB_TAGS, NULL},
     false},
    {"webm",
     (const char *const[]){"-c:v", "libvpx-vp9", "-b:v", "0", "-cpu-used", "4", "-row-mt", "1",
                           SRGB_TAGS, NULL},
     false},
    {"gif", (const char *const[]){"-loop", "0", NULL}, true},
};

const struct video_format *video_format_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(name, formats[i].name) == 0)
            return &formats[i];
    return NULL;
}

static bool spawn(struct ffmpeg *ffmpeg, const char *const *arguments, struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || (ffmpeg->log = memfd_create("ffmpeg log", MFD_CLOEXEC)) < 0)
        return FAIL_ERRNO(err, "cannot start ffmpeg");
    ffmpeg->input = ends[1];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ffmpeg->log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ffmpeg->log, STDERR_FILENO);
    int error =
        posix_spawnp(&ffmpeg->pid, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    if (!error)
        return true;
    close(ffmpeg->input);
    close(ffmpeg->log);
    *ffmpeg = (struct ffmpeg){0};
    return FAIL(err, ERROR_LOCAL,
                "a video needs the program ffmpeg, %s%s; install it, as in "
                "\"apt install ffmpeg\", or give -o a folder for the frames",
                error == ENOENT ? "which is not on the PATH" : "which cannot be started: ",
                error == ENOENT ? "" : strerror(error));
}

bool ffmpeg_check_installed(struct error *err)
{
    struct ffmpeg ffmpeg = {0};
    return spawn(&ffmpeg, (const char *const[]){"ffmpeg", "-version", NULL}, err) &&
           ffmpeg_finish(&ffmpeg, err);
}

static bool phones_play(int width, int height)
{
    return width <= MOST_SIDE && height <= MOST_SIDE &&
           ((width + 15) / 16) * ((height + 15) / 16) <= MOST_MACROBLOCKS;
}

/* Colour is stored for 2x2 pixels, so an odd side gets its last row or column twice. */
static void add_yuv_filters(struct buffer *filters, const struct video *video)
{
    int width = video->width, height = video->height, longest = width > height ? width : height;
    for (int side = MOST_SIDE; !phones_play(width, height); side -= 2) {
        width = 2 * (int)fmax(1, round(0.5 * video->width * side / longest));
        height = 2 * (int)fmax(1, round(0.5 * video->height * side / longest));
    }
    if (width != video->width || height != video->height)
        say(stderr, "deferctl: warning: the video is %dx%d, since phones play none of %dx%d", width,
            height, video->width, video->height);
    else if (width % 2 || height % 2)
        buffer_printf(filters, ",format=gbrp,pad=%d:%d,fillborders=right=%d:bottom=%d:mode=smear",
                      width + width % 2, height + height % 2, width % 2, height % 2);
    buffer_printf(filters,
                  ",scale=%d:%d:out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,"
                  "setsar=1,format=yuv420p",
                  width + width % 2, height + height % 2);
}

/* Free the result. The first filter lets frames with and without alpha follow each other. */
static char *describe_filters(const struct video *video)
{
    struct buffer filters = {0};
    buffer_printf(&filters,
                  "scale,format=rgba,split[a][b];[a]lutrgb=r=255:g=255:b=255:a=255[white];"
                  "[white][b]overlay=format=rgb");
    if (video->format->has_palette && video->fps > MOST_GIF_FPS)
        buffer_printf(&filters, ",fps=%d", MOST_GIF_FPS);
    if (video->format->has_palette)
        buffer_printf(&filters, ",split[c][d];[c]palettegen[palette];[d][palette]paletteuse");
    else
        add_yuv_filters(&filters, video);
    buffer_append(&filters, "", 1);
    return (char *)filters.data;
}

static size_t add_arguments(const char **arguments, size_t count, const char *const *more)
{
    while (*more)
        arguments[count++] = *more++;
    return count;
}

bool ffmpeg_start(struct ffmpeg *ffmpeg, const struct video *video, const char *path,
                  struct error *err)
{
    char fps[32], crf[16];
    snprintf(fps, sizeof fps, "%.9g", video->fps);
    /* Not 0, which is lossless, in a profile that phones lack. */
    snprintf(crf, sizeof crf, "%d", 51 - (video->quality ? video->quality : USUAL_QUALITY) * 2 / 5);
    char *filters = describe_filters(video), *url = memory_printf("file:%s", path);
    const char *arguments[MOST_ARGUMENTS] = {0};
    size_t count =
        add_arguments(arguments, 0,
                      (const char *const[]){"ffmpeg", "-v", "error", "-xerror", "-reinit_filter",
                                            "0", "-f", "image2pipe", "-c:v", "png", "-framerate",
                                            fps, "-i", "pipe:0", "-filter_complex", filters, NULL});
    count = add_arguments(arguments, count, video->format->options);
    if (!video->format->has_palette)
        count = add_arguments(arguments, count, (const char *const[]){"-crf", crf, NULL});
    add_arguments(arguments, count,
                  (const char *const[]){"-f", video->format->name, "-y", url, NULL});
    bool ok = spawn(ffmpeg, arguments, err);
    free(url);
    free(filters);
    return ok;
}

bool ffmpeg_add_frame(struct ffmpeg *ffmpeg, struct bytes png, struct error *err)
{
    if (disk_append(ffmpeg->input, "ffmpeg", png, err))
        return true;
    ffmpeg_finish(ffmpeg, err);
    return false;
}

bool ffmpeg_finish(struct ffmpeg *ffmpeg, struct error *err)
{
    close(ffmpeg->input);
    int status = -1;
    waitpid(ffmpeg->pid, &status, 0);
    char words[400];
    disk_read_last_words(ffmpeg->log, words, sizeof words);
    close(ffmpeg->log);
    *ffmpeg = (struct ffmpeg){0};
    return status == 0 || FAIL(err, ERROR_LOCAL, "ffmpeg failed: %s",
                               words[0] ? words : "it ended without a message");
}

void ffmpeg_kill(const struct ffmpeg *ffmpeg)
{
    if (!ffmpeg->pid)
        return;
    kill(ffmpeg->pid, SIGKILL);
    waitpid(ffmpeg->pid, NULL, 0);
    close(ffmpeg->input);
    close(ffmpeg->log);
}
