#include "renderer/plan/lobe_steps.h"

#include "base/memory.h"

/* The later rows are the first to go on a device with few samplers. */
static const struct lobe_target {
    enum role role;
    unsigned lobes;
    bool lit; /* or else only channels read it, and it has floats */
} lobe_targets[] = {
    {ROLE_SPECULAR, LOBE_SPECULAR, true},
    {ROLE_SHEEN, LOBE_SHEEN, true},
    {ROLE_CLEARCOAT, LOBE_CLEARCOAT, true},
    {ROLE_CLEARCOAT_NORMAL, LOBE_CLEARCOAT, true},
    {ROLE_DIFFUSE_TRANSMISSION, LOBE_DIFFUSE_TRANSMISSION, true},
    {ROLE_IRIDESCENCE, LOBE_IRIDESCENCE, true},
    {ROLE_ANISOTROPY, LOBE_ANISOTROPY, true},
    {ROLE_OPTICS, LOBE_SPECULAR, false},
    {ROLE_TRANSMISSION, LOBE_TRANSMISSION | LOBE_VOLUME, false},
    {ROLE_VOLUME, LOBE_VOLUME, false},
};

void add_lobe_targets(struct view_steps *steps, bool data, int samples)
{
    const struct plan *plan = steps->plan;
    bool shades = plan->given.needs.shading && (!data || plan->given.job->settings.samples == 1);
    unsigned lit = shades ? plan->survey.solid_lobes : 0;
    unsigned shown = data ? plan->survey.lobes & plan->given.needs.lobes : 0;
    for (size_t i = 0; i < COUNT_OF(lobe_targets); i++) {
        const struct lobe_target *row = &lobe_targets[i];
        if (!(row->lobes & (row->lit ? lit | shown : shown)))
            continue;
        steps->now[row->role] = add_target(steps->builder, role_names[row->role],
                                           row->lit ? TARGET_RGBA8 : TARGET_RGBA32F);
        steps->now[row->role]->samples = samples;
    }
}

void read_lit_lobes(const struct view_steps *steps, struct step *step)
{
    for (size_t i = 0; i < COUNT_OF(lobe_targets); i++)
        if (lobe_targets[i].lit && lobe_targets[i].lobes & steps->plan->survey.solid_lobes)
            READ_ROLES(steps, step, lobe_targets[i].role);
}

void read_lobes(const struct view_steps *steps, struct step *step, unsigned lobes)
{
    for (size_t i = 0; i < COUNT_OF(lobe_targets); i++)
        if (lobe_targets[i].lobes & lobes)
            READ_ROLES(steps, step, lobe_targets[i].role);
}

/* Negative if the step reads more than the device can. */
static int spare_samplers(const struct plan *plan, const struct step *step)
{
    int spare = plan->given.can->max_samplers - (plan->given.sky != NULL);
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        bool composed = role >= ROLE_BEHIND_LIT && role <= ROLE_BEHIND_DEPTH; /* not by a mesh */
        spare -= step->reads[role] && role != ROLE_MASK && !composed;
    }
    return spare;
}

static void fit_targets(const struct plan *plan, struct step *step, struct string_set *warnings)
{
    unsigned dropped = 0;
    for (size_t i = COUNT_OF(lobe_targets); i-- > 0;) {
        const struct lobe_target *row = &lobe_targets[i];
        if (!step->reads[row->role] || (spare_samplers(plan, step) >= 0 && row->lobes != dropped))
            continue;
        step->reads[row->role] = NULL;
        dropped = row->lobes;
        warnings_add(warnings, "the device has only %d samplers, so the lighting leaves out %s",
                     plan->given.can->max_samplers, lobe_name(row->lobes));
    }
}

static void fit_maps(const struct plan *plan, const struct step *step, struct string_set *warnings)
{
    int spare = spare_samplers(plan, step);
    for (size_t i = 0; i < step->meshes->count; i++) {
        struct mesh_call *call = &step->meshes->calls[i];
        int count = 0;
        for (enum map_slot slot = 0; slot < MAP_COUNT; slot++) {
            if (!call->variant.maps[slot] || ++count <= spare)
                continue;
            call->variant.maps[slot] = false;
            warnings_add(warnings, "%s: the device has only %d samplers, so %s is left out",
                         plan->given.setting->objects[call->placed->draw->object].path,
                         plan->given.can->max_samplers, material_map_rows[slot].name);
        }
    }
}

void fit_lobes_to_samplers(struct plan *plan, struct string_set *warnings)
{
    for (struct step *step = plan->steps; step && plan->survey.lobes; step = step->next) {
        fit_targets(plan, step, warnings);
        if (step->meshes)
            fit_maps(plan, step, warnings);
    }
}
