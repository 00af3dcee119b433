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

#define SAYS(factor) (material->factor.given || material->factor##_map)
#define WARN_IF_IDLE(name, lobe, is_given)   \
    if ((is_given) && (lobe) & ~switched_on) \
        warn_about_lobe(job, material, #name, lobe);
#define CHECK_FACTOR(kind, name, ...) \
    WARN_IF_IDLE(name, FACTOR_ROW(name)->lobes, material->name.given)
#define CHECK_MAP(slot, name, ...) WARN_IF_IDLE(name, material_map_rows[slot].lobes, material->name)

static void warn_about_lobe(struct job *job, const struct job_material *material, const char *field,
                            enum lobe lobe)
{
    bool transmits = SAYS(transmission) || SAYS(diffuse_transmission);
    const char *needed = lobe == LOBE_SHEEN    ? "sheen_color"
                         : lobe == LOBE_VOLUME ? (transmits ? "thickness" : "transmission")
                                               : lobe_name(lobe);
    warnings_add(&job->warnings, "%s.%s has no effect without \"%s\"", material->path, field,
                 needed);
}

static void warn_about_lobes(struct job *job, const struct job_material *material)
{
    bool body = SAYS(thickness) && (SAYS(transmission) || SAYS(diffuse_transmission));
    unsigned switched_on =
        LOBE_SPECULAR | LOBE_TRANSMISSION | (body ? LOBE_VOLUME : 0) |
        (SAYS(diffuse_transmission) ? LOBE_DIFFUSE_TRANSMISSION : 0) |
        (SAYS(clearcoat) ? LOBE_CLEARCOAT : 0) | (SAYS(sheen_color) ? LOBE_SHEEN : 0) |
        (SAYS(iridescence) ? LOBE_IRIDESCENCE : 0) | (SAYS(anisotropy) ? LOBE_ANISOTROPY : 0);
    LOBE_FACTORS(CHECK_FACTOR)
    LOBE_MAPS(CHECK_MAP)
}

static void warn_about_whole_material(struct job *job, const struct job_material *material)
{
    warn_about_lobes(job, material);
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
