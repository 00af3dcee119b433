#include "protocol/job_stacks.h"

#include "protocol/job_views.h"

#include <inttypes.h>

enum { CAMERA_BYTES = 1024 }; /* a stack's header may list a camera for each frame */

size_t job_first_unstacked_output(const struct job *job)
{
    size_t place = 0;
    while (place < job->output_count && job->outputs[place].stack)
        place++;
    return place;
}

uint64_t job_stack_bytes(const struct job *job, size_t frame_count)
{
    uint64_t frame_bytes = 0, pixels = job_frame_pixels(job);
    for (size_t i = 0; i < job->output_count; i++) {
        enum channel channel = job->outputs[i].channel;
        if (job->outputs[i].stack)
            frame_bytes += CAMERA_BYTES * job_view_count(job) +
                           pixels * channel_components(channel) * channel_component_bytes(channel);
    }
    return frame_bytes * frame_count;
}

bool job_check_stack_bytes(const struct job *job, size_t frame_count, const struct limits *limits,
                           struct error *err)
{
    uint64_t bytes = job_stack_bytes(job, frame_count);
    if (bytes <= limits->stack_bytes)
        return true;
    error_set(err, ERROR_LIMIT,
              "the stacks of %zu frames take up to %" PRIu64 " bytes, past the limit of %" PRIu64
              " (stack_bytes); send fewer frames in a job, or leave out \"stack\"",
              frame_count, bytes, limits->stack_bytes);
    error_set_path(err, "outputs");
    return false;
}

/* `changes` is a frame's, or the scene itself. */
static bool is_transparent(const struct job_scene *scene, const struct job_scene *changes)
{
    const struct job_environment *environment =
        changes->environment.given ? &changes->environment : &scene->environment;
    return (changes->background.given ? changes : scene)->background.value[3] < 1 &&
           !(environment->visible && environment->kind != ENVIRONMENT_NONE);
}

bool job_find_transparent_frame(const struct job *job)
{
    if (job->frames.sequence != SEQUENCE_LIST)
        return is_transparent(&job->scene, &job->scene);
    for (size_t i = 0; i < job->frames.count; i++)
        if (is_transparent(&job->scene, &job->frames.list[i].scene))
            return true;
    return false;
}
