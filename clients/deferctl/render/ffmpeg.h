/* The ffmpeg program, turning PNG frames into a video that phones play. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <sys/types.h>

struct video_format {
    const char *name;           /* the suffix without its dot, and ffmpeg's muxer */
    const char *const *options; /* for ffmpeg's output; ends with NULL */
    bool has_palette;           /* or else YUV 4:2:0 */
};

/* By its name in any letter case; or NULL. */
const struct video_format *video_format_named(const char *name);

struct video {
    const struct video_format *format;
    int width, height;
    double fps;
    int quality; /* 1 to 100, or 0 for the usual */
};

/* A zeroed one is not running. */
struct ffmpeg {
    pid_t pid;
    int input, log;
};

/* Fails with what to install. */
bool ffmpeg_check_installed(struct error *err);

/* `path` is written over. */
bool ffmpeg_start(struct ffmpeg *ffmpeg, const struct video *video, const char *path,
                  struct error *err);

/* These two fail with ffmpeg's last words. */
bool ffmpeg_add_frame(struct ffmpeg *ffmpeg, struct bytes png, struct error *err);
bool ffmpeg_finish(struct ffmpeg *ffmpeg, struct error *err);

/* Ends it at once, if it is running. A signal handler may call this. */
void ffmpeg_kill(const struct ffmpeg *ffmpeg);
