/* A job's views: one for each of its `cameras`, or the one of its `camera`. A frame's images are
 * all outputs of the first view, then those of the second, and so on. */
#pragma once

#include "protocol/job.h"

static inline size_t job_view_count(const struct job *job)
{
    return job->camera_count ? job->camera_count : 1;
}

/* Of a frame. */
static inline size_t job_image_count(const struct job *job)
{
    return job_view_count(job) * job->output_count;
}

/* What stays the same in every frame. */
struct job_view {
    const char *name; /* NULL without `cameras` */
    int width, height;
    const struct job_camera *camera; /* as the job has it */
};

struct job_view job_view(const struct job *job, size_t view);

/* Of all views together. */
uint64_t job_frame_pixels(const struct job *job);

const struct job_camera *job_frame_camera(const struct job *job, size_t index, size_t view);

/* The job with the view's size, and with the settings and effects of frame `index`. It borrows all
 * that it points to, and is not released. */
struct job job_for_view(const struct job *job, size_t index, size_t view);

/* "VIEW.NAME" or "NAME": how the name of an image's file starts. Free the result. */
char *job_image_name(const struct job *job, size_t image);
