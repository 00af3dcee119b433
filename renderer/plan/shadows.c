#include "renderer/plan/shadows.h"

#include "renderer/plan/shadow_casters.h"

/* So many that the maps of one or two lights keep their full size. */
static int most_details(const struct lights *lights)
{
    int shadowed = 0;
    for (int i = 0; i < lights->key_count; i++)
        shadowed += lights->key_sources[i]->shadows;
    return shadowed <= 1 ? MOST_SHADOW_DETAILS : shadowed <= 12 ? 3 : 2;
}

struct shadow_plan shadows_plan(const struct plan_request *request, const struct survey *survey,
                                const struct lights *lights, struct arena *arena)
{
    struct shadow_plan plan = {0};
    for (int i = 0; i < lights->key_count; i++) {
        plan.fits[i] = shadow_fit(lights->key_sources[i], request, survey, most_details(lights));
        plan.layer_count += shadow_layer_count(&plan.fits[i]);
    }
    if (plan.layer_count == 0)
        return plan;
    /* At most 200 MB in all. */
    plan.side = plan.layer_count <= 8 ? 2048 : plan.layer_count <= 48 ? 1024 : 512;
    struct optional_int asked = request->job->settings.shadow_size;
    if (asked.given && asked.value < plan.side)
        plan.side = asked.value;
    const struct held_shadows *held = request->held_shadows;
    plan.needs_new_texture = held->side != plan.side || held->layer_count < plan.layer_count;
    plan.layers = ARENA_NEW(arena, struct shadow_layer, plan.layer_count);
    const struct scene *scene = request->scene;
    struct content_key casters = casters_key(scene->draws, scene->draw_count);
    for (int i = 0, layer = 0; i < lights->key_count; i++)
        for (int face = 0; face < shadow_layer_count(&plan.fits[i]); face++, layer++) {
            struct mat4 to_clip = shadow_layer_clip(&plan.fits[i], face);
            struct content_key content = content_key_derive(casters, &to_clip, sizeof to_clip);
            plan.layers[layer].content = content;
            if (plan.needs_new_texture || !content_key_equal(content, held->contents[layer]))
                plan.layers[layer].casters = casters_within(scene->draws, scene->draw_count,
                                                            draw_casts_shadow, &to_clip, arena);
        }
    return plan;
}

static void describe_source(struct shader_key_light *light, const struct shadow_fit *fit,
                            const struct view *view)
{
    light->shadow_source[0] = (float)fit->source_radius;
    light->shadow_source[1] =
        (float)(fit->kind == SHADOW_PARALLEL
                    ? fit->source_radius / vec3_length(VEC3_OF(fit->matrix.m[2]))
                    : fit->clearance);
    for (int column = 0; column < 4; column++)
        light->shadow_ceiling[column] =
            (float)(vec3_dot(VEC3_OF(fit->ceiling), mat4_column(&view->pose, column)) +
                    (column == 3 ? fit->ceiling[3] : 0));
}

static int traits_of(const struct shadow_fit *fit)
{
    return (fit->kind == SHADOW_CUBE ? TRAIT_CUBE_SHADOW : TRAIT_FLAT_SHADOW) |
           (fit->source_radius > 0 ? TRAIT_SOFT_SHADOW : TRAIT_HARD_SHADOW) |
           (fit->details.count > 0 ? TRAIT_SHADOW_DETAIL : 0) |
           (fit->details.count > 1 ? TRAIT_SHADOW_CASCADES : 0);
}

void shadows_tell_lights(const struct shadow_plan *shadows, const struct view *view,
                         struct lights *lights)
{
    lights->shadow_texel = 1 / (float)shadows->side;
    lights->cube_scale = SHADOW_CUBE_SCALE;
    for (int i = 0, layer = 0; i < lights->key_count;
         layer += shadow_layer_count(&shadows->fits[i++])) {
        const struct shadow_fit *fit = &shadows->fits[i];
        if (fit->kind == SHADOW_NONE)
            continue;
        struct shader_key_light *light = &lights->keys[i];
        struct mat4 from_view = mat4_multiply(&fit->matrix, &view->pose);
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 4; column++)
                light->shadow_rows[row][column] = (float)from_view.m[row][column];
        light->first_layer = (float)layer;
        light->shadow_kind = (float)fit->kind;
        light->shadow_near = (float)fit->near;
        light->shadow_texel = (float)(fit->width / shadows->side);
        for (int k = 0; k < fit->details.count; k++) {
            const struct shadow_detail *detail = &fit->details.items[k];
            vec3_store(vec3(detail->shift[0], detail->shift[1], detail->zoom),
                       light->shadow_details[k]);
        }
        describe_source(light, fit, view);
        lights->key_traits[i] |= traits_of(fit);
    }
}
