#include "renderer/plan/shading_steps.h"

#include "renderer/plan/glass_steps.h"
#include "renderer/plan/lobe_steps.h"
#include "renderer/plan/shadow_steps.h"

void add_light_table(struct view_steps *steps)
{
    const struct lights *lights = &steps->view->lights;
    struct step *step = add_step(steps->builder, PASS_LIGHT_TABLE, "the lights in view space");
    if (lights->unbounded_count + lights->local_count)
        steps->now[ROLE_LIGHT_TABLE] = step->writes[ROLE_LIGHT_TABLE] =
            add_target(steps->builder, "light table", TARGET_TABLE);
}

void add_ssao(struct view_steps *steps)
{
    steps->builder->stage = "ssao";
    struct plan_target *mask = gbuffer_mask(steps);
    int count = steps->plan->given.job->settings.ssao.blur ? 3 : 1;
    for (int i = 0; i < count; i++) {
        struct step *step = add_step(steps->builder, i ? PASS_SSAO_BLUR : PASS_SSAO,
                                     i ? "removes the pattern" : "settings.ssao is on");
        if (i)
            READ_ROLES(steps, step, ROLE_SSAO);
        else
            READ_ROLES(steps, step, ROLE_PACKED, ROLE_SURFACE, ROLE_NORMAL, ROLE_DEPTH);
        step->index = i == 2;
        step->reads[ROLE_MASK] = mask;
        steps->now[ROLE_SSAO] = step->writes[ROLE_RESULT] =
            add_target(steps->builder, "ssao", TARGET_R32UI);
    }
}

/* Without `depth`, the lists hold at any depth. */
static struct plan_target *add_tiles(struct view_steps *steps, struct plan_target *depth)
{
    struct step *step = add_step(steps->builder, PASS_TILES,
                                 depth ? "the lights that reach each tile's depths"
                                       : "a blended surface may be at any depth");
    step->reads[ROLE_DEPTH] = depth;
    return step->writes[ROLE_TILE_LISTS] = add_target(steps->builder, "tile lists", TARGET_TABLE);
}

/* The mask of a multisampled G-buffer has no depths, and the volumes need them. */
static struct plan_target *add_centre_depths(struct view_steps *steps)
{
    struct step *step = add_step(steps->builder, PASS_MASK, "the depths that volumes test against");
    step->index = MASK_CENTRES;
    READ_ROLES(steps, step, ROLE_DEPTH);
    return step->writes[ROLE_MASK] =
               add_zeroed_target(steps->builder, "centre depths", TARGET_DEPTH_STENCIL);
}

void add_local_lights(struct view_steps *steps)
{
    enum local_method method = steps->view->lights.method;
    bool multisampled = steps->now[ROLE_DEPTH]->samples > 1;
    if (method == LOCAL_TILES || (method == LOCAL_VOLUMES && multisampled)) {
        steps->builder->stage = "tiles";
        steps->now[ROLE_TILE_LISTS] = add_tiles(steps, steps->now[ROLE_DEPTH]);
    }
    if (method == LOCAL_VOLUMES) {
        steps->builder->stage = "volumes";
        struct plan_target *mask = multisampled ? add_centre_depths(steps) : gbuffer_mask(steps);
        struct step *step = add_step(steps->builder, PASS_VOLUMES, "each light within its sphere");
        READ_ROLES(steps, step, ROLE_PACKED, ROLE_PAINT, ROLE_SURFACE, ROLE_NORMAL, ROLE_DEPTH);
        read_lit_lobes(steps, step);
        step->reads[ROLE_MASK] = mask;
        steps->now[ROLE_VOLUME_LIGHT] = step->writes[ROLE_RESULT] =
            add_zeroed_target(steps->builder, "volume light", TARGET_RGBA32F);
    }
}

/* Makes `step`, which is the latest, contribute to the layers in `sums`. */
static void write_layers(struct view_steps *steps, struct step *step, struct plan_target **sums)
{
    const struct plan_request *given = &steps->plan->given;
    const bool needed[ROLE_COUNT] = {[ROLE_COLOR] = true,
                                     [ROLE_RADIANCE] = given->needs.radiance || step->splits,
                                     [ROLE_GLOW] = step->splits ? step->pass == PASS_BLENDED
                                                                : given->needs.glow};
    step->adds = sums[ROLE_COLOR] && given->can->float_blend;
    for (enum role layer = ROLE_COLOR; layer <= ROLE_GLOW; layer++) {
        if (!needed[layer])
            continue;
        struct plan_target *written = step->writes[layer] =
            step->adds ? sums[layer]
                       : add_zeroed_target(steps->builder, role_names[layer], TARGET_RGBA32F);
        if (!step->adds && sums[layer]) {
            struct step *add =
                add_step(steps->builder, PASS_RESOLVE, "adds what the device cannot blend");
            add->reads[ROLE_SOURCE] = sums[layer];
            add->reads[ROLE_ADDEND] = written;
            written = add->writes[ROLE_RESULT] =
                add_target(steps->builder, role_names[layer], TARGET_RGBA32F);
        }
        sums[layer] = written;
    }
}

static void add_blended(struct view_steps *steps, const struct mesh_list *meshes,
                        struct plan_target **sums, bool splits)
{
    steps->builder->stage = "forward";
    struct plan_target *tiles = steps->view->lights.local_count ? add_tiles(steps, NULL) : NULL;
    struct step *step =
        add_step(steps->builder, PASS_BLENDED,
                 splits ? "what lies behind the first glass" : "shaded, and sorted at each pixel");
    step->splits = splits;
    step->meshes = meshes;
    step->tone_map = steps->plan->given.job->settings.tone_map;
    READ_ROLES(steps, step, ROLE_PACKED, ROLE_PAINT, ROLE_DEPTH, ROLE_LIGHT_TABLE,
               ROLE_SHADOW_MAPS);
    READ_ROLES(steps, step, ROLE_SKY_MAPS, ROLE_OPENNESS, ROLE_GROUND);
    step->reads[ROLE_TILE_LISTS] = tiles;
    read_backdrop(steps, step);
    steps->now[ROLE_HIDING] = step->writes[ROLE_HIDING] =
        add_zeroed_target(steps->builder, "hiding", TARGET_RGBA32F);
    write_layers(steps, step, sums);
}

static void add_lighting(struct view_steps *steps, struct plan_target **sums, bool splits)
{
    const struct plan_view *view = steps->view;
    steps->builder->stage = "lighting";
    bool computes = view->computed;
    struct plan_target *mask = computes ? NULL : gbuffer_mask(steps);
    struct step *step = add_step(steps->builder, computes ? PASS_COMPUTED_LIGHTING : PASS_LIGHTING,
                                 view->plain ? "straight to the picture"
                                 : splits    ? "for the backdrop of glass"
                                             : "to the sums");
    READ_ROLES(steps, step, ROLE_PACKED, ROLE_PAINT, ROLE_SURFACE, ROLE_NORMAL, ROLE_EMISSION,
               ROLE_RELIEF, ROLE_DEPTH, ROLE_SSAO, ROLE_HIDING, ROLE_LIGHT_TABLE, ROLE_TILE_LISTS,
               ROLE_VOLUME_LIGHT, ROLE_SHADOW_MAPS, ROLE_SKY_MAPS, ROLE_OPENNESS);
    read_lit_lobes(steps, step);
    step->reads[ROLE_MASK] = mask;
    step->splits = splits;
    step->tone_map = steps->plan->given.job->settings.tone_map;
    for (size_t i = 0; i < view->draws.opaque.count && steps->plan->given.scene->census.unlit; i++)
        step->has_flags |= !draw_is_lit(view->draws.opaque.items[i]->draw);
    step->encodes = view->plain;
    if (view->plain)
        steps->picture = step->writes[ROLE_COLOR] =
            add_target(steps->builder, "picture", TARGET_RGBA8);
    else
        write_layers(steps, step, sums);
}

/* Where one view is the whole image, each pass makes it from its own G-buffer. */
static void add_own_backdrop(struct view_steps *steps, const struct mesh_list *blended)
{
    struct plan_target *opaque[ROLE_COUNT] = {0}, *veil[ROLE_COUNT] = {0};
    add_lighting(steps, opaque, true);
    add_backdrop(steps, opaque, 1);
    if (!steps->plan->survey.glass.layered)
        return;
    add_blended(steps, blended, veil, true);
    add_veiled_backdrop(steps, veil, 1);
}

void add_shading(struct view_steps *steps, const struct mesh_list *blended)
{
    steps->now[ROLE_HIDING] = NULL;
    add_openness(steps);
    if (steps->sweep == SWEEP_OPAQUE_BEHIND) {
        add_lighting(steps, steps->now, true);
        return;
    }
    if (steps->sweep == SWEEP_BLENDED_BEHIND) {
        add_blended(steps, blended, steps->veil, true);
        return;
    }
    if (blended->count && survey_has_glass(&steps->plan->survey) && steps->plan->band_count == 1)
        add_own_backdrop(steps, blended);
    if (blended->count)
        add_blended(steps, blended, steps->veil, false);
    add_lighting(steps, steps->now, false);
}
