/* One image to be encoded. */
#pragma once

#include "protocol/job.h"

struct encode_request {
    struct job_output output; /* copied, with its name */
    int width, height;
    const void
        *pixels;     /* in the channel's raster type; they stay until the encoding is destroyed */
    bool keep_alpha; /* for color: 4 components, else 3 */
    enum compression compression;
    /* For a stacked output. Its file is the bytes of all frames, joined in order. */
    size_t frame, frame_count;
};
