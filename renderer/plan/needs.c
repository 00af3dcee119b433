#include "renderer/plan/needs.h"

const struct effect_needs effect_needs[EFFECT_COUNT] = {
    [EFFECT_BLUR] = {"blur", .in_place = true},
    [EFFECT_BLOOM] = {"bloom", .glow = true},
    [EFFECT_DOF] = {"dof", .guide = true, .in_place = true},
    [EFFECT_MOTION_BLUR] = {"motion_blur", .guide = true, .motion = true},
    [EFFECT_FXAA] = {"fxaa"},
};

struct needs needs_of(const struct job *job)
{
    struct needs needs = {0};
    unsigned wanted = 0;
    for (size_t i = 0; i < job->output_count; i++) {
        const struct channel_row *row = &channel_rows[job->outputs[i].channel];
        wanted |= row->needs;
        needs.lobes |= row->lobes;
        needs.picture |= row->source == SOURCE_PICTURE;
        needs.radiance |= row->source == SOURCE_RADIANCE;
        needs.data |= row->source != SOURCE_PICTURE && row->source != SOURCE_RADIANCE;
        needs.ids |= row->source == SOURCE_IDS || row->source == SOURCE_ANNOTATIONS;
        needs.annotations |= row->source == SOURCE_ANNOTATIONS;
        needs.flow |= job->outputs[i].channel == CHANNEL_FLOW;
        needs.raw_targets |= row->source >= SOURCE_TARGET0 && row->source <= SOURCE_TARGET2;
    }
    needs.shading = needs.picture || needs.radiance;
    needs.materials = needs.shading || (wanted & NEEDS_MATERIALS);
    needs.emission = needs.shading || (wanted & NEEDS_EMISSION);
    needs.ssao = job->settings.ssao.enabled && (needs.shading || (wanted & NEEDS_SSAO));
    needs.effects = needs.picture && job->post_count;
    needs.uvs = wanted & NEEDS_UVS;
    needs.truth = wanted & NEEDS_TRUTH;
    needs.light_lists = wanted & NEEDS_LIGHT_LISTS;
    for (size_t i = 0; i < job->post_count && needs.picture; i++) {
        const struct effect_needs *effect = &effect_needs[job->post[i].effect];
        needs.guide |= effect->guide;
        needs.motion |= effect->motion;
        needs.glow |= effect->glow;
    }
    return needs;
}
