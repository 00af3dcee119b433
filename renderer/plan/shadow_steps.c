#include "renderer/plan/shadow_steps.h"

static const char *const not_held = "the device does not hold this one";

static struct plan_target *add_light_maps(struct builder *builder)
{
    const struct shadow_plan *shadows = &builder->plan->shadows;
    if (shadows->layer_count == 0)
        return NULL;
    struct plan_target *maps = add_target(builder, "shadow maps", TARGET_SHADOW_MAPS);
    maps->width = maps->height = shadows->side;
    for (int i = 0; i < shadows->layer_count; i++) {
        if (!shadows->layers[i].casters)
            continue;
        struct step *step = add_step(builder, PASS_SHADOW_MAP, not_held);
        step->index = i;
        step->meshes = shadows->layers[i].casters;
        step->writes[ROLE_SHADOW_MAPS] = maps;
    }
    return maps;
}

static struct plan_target *add_square(struct builder *builder, const char *name,
                                      enum target_format format, int side)
{
    struct plan_target *target = add_target(builder, name, format);
    target->width = target->height = side;
    return target;
}

static struct plan_target *kept_as(struct plan_target *target, enum kept_target kept,
                                   struct content_key content)
{
    target->kept = kept;
    target->content = content;
    return target;
}

static struct plan_target *add_silhouettes(struct builder *builder)
{
    const struct ground_plan *ground = &builder->plan->ground;
    struct plan_target *silhouettes = kept_as(
        add_square(builder, "silhouettes", TARGET_RGBA8, GROUND_TILES_ACROSS * ground->side),
        KEPT_SILHOUETTES, ground->silhouettes);
    for (int glass = 0; ground->opaque && glass <= (ground->glass->count > 0); glass++) {
        struct step *step = add_step(builder, PASS_SILHOUETTES, not_held);
        step->index = glass;
        step->meshes = glass ? ground->glass : ground->opaque;
        step->writes[ROLE_RESULT] = silhouettes;
    }
    return silhouettes;
}

static struct plan_target *add_ground_shade(struct builder *builder)
{
    const struct ground_plan *ground = &builder->plan->ground;
    if (!ground->side)
        return NULL;
    struct plan_target *shade = kept_as(add_square(builder, "shade", TARGET_RGBA8, ground->side),
                                        KEPT_GROUND_SHADE, ground->shade);
    if (shadows_hold(builder->plan->given.held_shadows, shade->kept, shade->content))
        return shade;
    struct plan_target *source = add_silhouettes(builder);
    for (int i = 0; i < 3; i++) {
        struct step *step = add_step(builder, i ? PASS_GROUND_BLUR : PASS_GROUND_SUM,
                                     i ? "the further it falls, the softer" : "weighted by light");
        step->index = i == 2;
        step->reads[ROLE_SOURCE] = source;
        source = step->writes[ROLE_RESULT] =
            i == 2 ? shade : add_square(builder, "shade", TARGET_RGBA8, ground->side);
    }
    return shade;
}

static struct plan_target *add_sky_maps(struct builder *builder)
{
    const struct sky_shadow_plan *sky = &builder->plan->sky_shadows;
    if (!sky->side)
        return NULL;
    struct plan_target *maps =
        kept_as(add_square(builder, "sky maps", TARGET_DEPTH, SKY_TILES_ACROSS * sky->side),
                KEPT_SKY_MAPS, sky->content);
    maps->height *= sky->region_count;
    if (sky->casters) {
        struct step *step = add_step(builder, PASS_SKY_MAPS, not_held);
        step->meshes = sky->casters;
        step->writes[ROLE_SKY_MAPS] = maps;
    }
    return maps;
}

struct shadow_targets add_shadow_maps(struct builder *builder)
{
    builder->stage = "shadows";
    struct shadow_targets targets = {.maps = add_light_maps(builder)};
    targets.sky_maps = add_sky_maps(builder);
    targets.ground_shade = add_ground_shade(builder);
    return targets;
}

void add_view_shadows(struct view_steps *steps, struct shadow_targets shared)
{
    steps->now[ROLE_SHADOW_MAPS] = shared.maps;
    steps->now[ROLE_SKY_MAPS] = shared.sky_maps;
    if (!shared.ground_shade)
        return;
    steps->builder->stage = "shadows";
    struct step *step = add_step(steps->builder, PASS_GROUND, "scene.ground shows a shadow");
    step->reads[ROLE_SOURCE] = shared.ground_shade;
    step->reads[ROLE_SHADOW_MAPS] = shared.maps;
    steps->now[ROLE_GROUND] = step->writes[ROLE_RESULT] =
        add_zeroed_target(steps->builder, "ground", TARGET_RGBA8);
}

void add_openness(struct view_steps *steps)
{
    if (!steps->now[ROLE_SKY_MAPS] || steps->now[ROLE_OPENNESS])
        return;
    steps->builder->stage = "shadows";
    struct plan_target *mask = gbuffer_mask(steps);
    for (int i = 0; i < 3; i++) {
        struct step *step = add_step(steps->builder, i ? PASS_OPENNESS_BLUR : PASS_OPENNESS,
                                     i ? "pools the directions" : "environment.shadows is on");
        if (i)
            READ_ROLES(steps, step, ROLE_OPENNESS);
        else
            READ_ROLES(steps, step, ROLE_PACKED, ROLE_SURFACE, ROLE_NORMAL, ROLE_SHEEN, ROLE_DEPTH,
                       ROLE_SKY_MAPS);
        step->index = i == 2;
        step->reads[ROLE_MASK] = mask;
        steps->now[ROLE_OPENNESS] = step->writes[ROLE_RESULT] =
            add_target(steps->builder, "openness", TARGET_RGBA32UI);
    }
}
