/* A job's frames as one video file. */
#pragma once

#include "clients/deferctl/render/ffmpeg.h"
#include "clients/deferctl/session/local_job.h"

/* The one that --format or else the suffix of --output asks for; or NULL. */
const struct video_format *video_format_of(const struct options *options);

/* A job of one frame becomes a spin. The file is written whole or not at all. */
bool video_render(const char *path, const struct options *options, struct local_job *local,
                  struct connection *server, struct error *err);
