#include "renderer/plan/shadows.h"

#include <string.h>

static bool casts(const struct draw *draw)
{
    return !draw->shadow_catcher && !draw->surface->material.glass &&
           draw->geometry->mesh->topology == TOPOLOGY_TRIANGLES;
}

static struct content_key with_holes(struct content_key key, const struct surface *surface)
{
    const struct material *material = &surface->material;
    const float factors[] = {(float)material->alpha_mode, material->alpha_cutoff,
                             material->color[3], surface->uv_scale[0], surface->uv_scale[1]};
    key = content_key_derive(key, factors, sizeof factors);
    static const enum map_slot slots[] = {MAP_COLOR, MAP_OPACITY};
    for (int i = 0; i < 2; i++) {
        const struct texture *texture = surface->textures[slots[i]];
        if (!texture)
            continue;
        const struct material_map *map = &material->maps[slots[i]];
        const int reading[] = {i,
                               map->uv_set,
                               map->sampler.wrap_u,
                               map->sampler.wrap_v,
                               map->sampler.mip,
                               map->sampler.magnify_nearest,
                               map->sampler.minify_nearest};
        key = content_key_derive(key, &texture->key, sizeof texture->key);
        key = content_key_derive(key, map->transform, sizeof map->transform);
        key = content_key_derive(key, reading, sizeof reading);
    }
    return key;
}

/* SplitMix64's finaliser: one to one, and each bit changes about half of all. */
static uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* Of everything about the scene that a shadow map shows. SHA-256 would be slow for a crowd's
 * matrices, and is not needed: no two clients have a geometry's serial in common. */
static struct content_key casters_key(const struct scene *scene)
{
    struct content_key key = {0};
    const struct surface *holed = NULL;
    uint64_t lanes[13] = {0}; /* the matrix's first three rows, and the mesh */
    for (size_t i = 0; i < scene->draw_count; i++) {
        const struct draw *draw = &scene->draws[i];
        if (!casts(draw))
            continue;
        uint64_t words[13] = {[12] = draw->shown->serial << 2};
        memcpy(words, draw->matrix.m, 3 * sizeof draw->matrix.m[0]);
        if (draw->surface->material.alpha_mode != ALPHA_OPAQUE) {
            bool is_new = draw->surface->family != holed;
            key = is_new ? with_holes(key, draw->surface) : key;
            holed = draw->surface->family;
            words[12] |= 1 + is_new;
        }
        for (int k = 0; k < 13; k++)
            lanes[k] = scramble(lanes[k] + words[k] + 1);
    }
    return content_key_derive(key, lanes, sizeof lanes);
}

static bool is_outside(struct box box, const struct mat4 *to_clip)
{
    const double *w = to_clip->m[3];
    for (int side = 0; side < 4; side++) {
        const double *row = to_clip->m[side / 2], sign = side % 2 ? -1 : 1;
        const double inwards[] = {w[0] + sign * row[0], w[1] + sign * row[1], w[2] + sign * row[2],
                                  w[3] + sign * row[3]};
        if (box_span(box, inwards).most < 0)
            return true;
    }
    return false;
}

static const struct mesh_list *list_casters(const struct scene *scene, const struct mat4 *to_clip,
                                            struct arena *arena)
{
    struct draw_list casters = {
        .items = ARENA_NEW(arena, const struct placed_draw *, scene->draw_count)};
    for (size_t i = 0; i < scene->draw_count; i++) {
        const struct draw *draw = &scene->draws[i];
        if (!casts(draw) || is_outside(draw->bounds, to_clip))
            continue;
        struct placed_draw *placed = ARENA_NEW(arena, struct placed_draw, 1);
        placed->draw = draw;
        struct mat4 *model_clip = ARENA_NEW(arena, struct mat4, 1);
        *model_clip = mat4_multiply(to_clip, &draw->matrix);
        placed->model_view = model_clip;
        casters.items[casters.count++] = placed;
    }
    return mesh_list_of(&casters, (struct mesh_use){.purpose = MESHES_SHADOW}, arena);
}

struct shadow_plan shadows_plan(const struct plan_request *request, const struct survey *survey,
                                const struct lights *lights, struct arena *arena)
{
    struct shadow_plan plan = {0};
    for (int i = 0; i < lights->key_count; i++) {
        plan.fits[i] =
            shadow_fit(lights->key_sources[i], request->scene, request->view, survey->counted);
        plan.layer_count += shadow_layer_count(&plan.fits[i]);
    }
    if (plan.layer_count == 0)
        return plan;
    /* At most 200 MB in all. */
    plan.side = plan.layer_count <= 8 ? 2048 : plan.layer_count <= 48 ? 1024 : 512;
    const struct held_shadows *held = request->held_shadows;
    plan.needs_new_texture = held->side != plan.side || held->layer_count < plan.layer_count;
    plan.layers = ARENA_NEW(arena, struct shadow_layer, plan.layer_count);
    struct content_key casters = casters_key(request->scene);
    for (int i = 0, layer = 0; i < lights->key_count; i++)
        for (int face = 0; face < shadow_layer_count(&plan.fits[i]); face++, layer++) {
            struct mat4 to_clip = shadow_layer_clip(&plan.fits[i], face);
            struct content_key content = content_key_derive(casters, &to_clip, sizeof to_clip);
            plan.layers[layer].content = content;
            if (plan.needs_new_texture || !content_key_equal(content, held->contents[layer]))
                plan.layers[layer].casters = list_casters(request->scene, &to_clip, arena);
        }
    return plan;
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
        vec3_store(vec3(fit->detail.shift[0], fit->detail.shift[1], fit->detail.zoom),
                   light->shadow_detail);
        lights->key_traits[i] |=
            (fit->kind == SHADOW_CUBE ? TRAIT_CUBE_SHADOW : TRAIT_FLAT_SHADOW) |
            (fit->detail.zoom > 0 ? TRAIT_SHADOW_DETAIL : 0);
    }
}
