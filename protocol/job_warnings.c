#include "protocol/job_warnings.h"

static void warn_about_post(struct job *job)
{
    bool has_color = false;
    for (size_t i = 0; i < job->output_count; i++)
        has_color |= job->outputs[i].channel == CHANNEL_COLOR;
    bool has_post = job->post_count;
    for (size_t i = 0; job->frames.list && i < job->frames.count; i++)
        has_post |= job->frames.list[i].post_count > 0;
    if (has_post && !has_color)
        warnings_add(&job->warnings, "post has no effect without a color output");
}

static void warn_about_time(struct job *job)
{
    if (job->frames.sequence == SEQUENCE_ANIMATE && job->scene.time.given)
        warnings_add(&job->warnings,
                     "scene.time has no effect with frames.animate; use its \"start\"");
}

static void warn_about_whole_material(struct job *job, const struct job_material *material)
{
    if (material->alpha_cutoff.given && !material->alpha_mode.given)
        warnings_add(&job->warnings,
                     "%s.alpha_cutoff has no effect unless \"alpha_mode\" is \"mask\"",
                     material->path);
    if (material->height_scale.given && !material->height_map && !material->depth_map)
        warnings_add(&job->warnings,
                     "%s.height_scale has no effect without \"height_map\" or \"depth_map\"",
                     material->path);
}

/* A model's material, or one that a frame merges into, may get the missing field from there. */
static void warn_about_materials(struct job *job)
{
    for (size_t i = 0; job->frames.list && i < job->frames.count; i++)
        for (size_t j = 0; j < job->frames.list[i].change_count; j++)
            if (job->frames.list[i].changes[j].fields.material)
                return;
    for (size_t i = 0; i < job->scene.object_count; i++)
        if (!job->scene.objects[i].model && job->scene.objects[i].material)
            warn_about_whole_material(job, job->scene.objects[i].material);
}

void job_warn_about_unused(struct job *job)
{
    warn_about_post(job);
    warn_about_time(job);
    warn_about_materials(job);
}
