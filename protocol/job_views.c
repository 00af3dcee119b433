#include "protocol/job_views.h"

#include "base/memory.h"

struct job_view job_view(const struct job *job, size_t view)
{
    const struct job_camera *camera = job->camera_count ? &job->cameras[view] : &job->camera;
    return (struct job_view){camera->name, camera->width.given ? camera->width.value : job->width,
                             camera->height.given ? camera->height.value : job->height, camera};
}

uint64_t job_frame_pixels(const struct job *job)
{
    uint64_t pixels = 0;
    for (size_t i = 0; i < job_view_count(job); i++)
        pixels += (uint64_t)job_view(job, i).width * job_view(job, i).height;
    return pixels;
}

const struct job_camera *job_frame_camera(const struct job *job, size_t index, size_t view)
{
    const struct job_camera *own = job_view(job, view).camera;
    if (job->frames.sequence != SEQUENCE_LIST)
        return own;
    const struct job_frame *frame = &job->frames.list[index];
    for (size_t i = 0; i < frame->camera_count; i++)
        if (frame->cameras[i].name == own->name)
            return &frame->cameras[i];
    return frame->camera ? frame->camera : own;
}

struct job job_for_view(const struct job *job, size_t index, size_t view)
{
    struct job part = *job;
    part.width = job_view(job, view).width;
    part.height = job_view(job, view).height;
    if (job->frames.sequence != SEQUENCE_LIST)
        return part;
    const struct job_frame *frame = &job->frames.list[index];
    if (frame->settings)
        part.settings = *frame->settings;
    if (frame->post_given) {
        part.post = frame->post;
        part.post_count = frame->post_count;
    }
    return part;
}

char *job_image_name(const struct job *job, size_t image)
{
    const char *view = job_view(job, image / job->output_count).name;
    const char *output = job->outputs[image % job->output_count].name;
    return view ? memory_printf("%s.%s", view, output) : memory_printf("%s", output);
}
