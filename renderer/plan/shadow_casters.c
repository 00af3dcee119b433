#include "renderer/plan/shadow_casters.h"

#include "renderer/scene/up.h"

#include <string.h>

bool draw_blocks_light(const struct draw *draw)
{
    return !draw->shadow_catcher && draw->geometry->mesh->topology == TOPOLOGY_TRIANGLES;
}

bool draw_casts_shadow(const struct draw *draw)
{
    return draw_blocks_light(draw) && !draw->surface->material.glass;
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

/* SHA-256 would be slow for a crowd's matrices, and is not needed: no two clients have a geometry's
 * serial in common. */
struct content_key casters_key(const struct draw *draws, size_t count)
{
    struct content_key key = {0};
    const struct surface *holed = NULL;
    uint64_t lanes[13] = {0}; /* the matrix's first three rows, and the mesh */
    for (const struct draw *draw = draws; draw < draws + count; draw++) {
        if (!draw_blocks_light(draw))
            continue;
        uint64_t words[13] = {[12] = draw->shown->serial << 3 | 4U * !draw_casts_shadow(draw)};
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

static const struct mesh_list *list_casters(const struct draw *draws, size_t count,
                                            bool (*wanted)(const struct draw *),
                                            const struct mat4 *matrix, bool clips,
                                            struct arena *arena)
{
    struct draw_list casters = {.items = ARENA_NEW(arena, const struct placed_draw *, count)};
    for (size_t i = 0; i < count; i++) {
        const struct draw *draw = &draws[i];
        if (!wanted(draw) || (clips && is_outside(draw->bounds, matrix)))
            continue;
        struct placed_draw *placed = ARENA_NEW(arena, struct placed_draw, 1);
        placed->draw = draw;
        struct mat4 *product = ARENA_NEW(arena, struct mat4, 1);
        *product = mat4_multiply(matrix, &draw->matrix);
        placed->model_view = product;
        casters.items[casters.count++] = placed;
    }
    return mesh_list_of(&casters, (struct mesh_use){.purpose = MESHES_SHADOW}, arena);
}

const struct mesh_list *casters_within(const struct draw *draws, size_t count,
                                       bool (*wanted)(const struct draw *),
                                       const struct mat4 *to_clip, struct arena *arena)
{
    return list_casters(draws, count, wanted, to_clip, true, arena);
}

const struct mesh_list *casters_under(const struct draw *draws, size_t count,
                                      bool (*wanted)(const struct draw *),
                                      const struct mat4 *matrix, struct arena *arena)
{
    return list_casters(draws, count, wanted, matrix, false, arena);
}

struct still_casters still_casters_of(const struct plan_request *request, double sizes,
                                      double least_reach, struct arena *arena)
{
    const struct scene *scene = request->scene, *unspun = scene->unspun ? scene->unspun : scene;
    struct mat4 upright = up_turn(scene->up, UP_AXIS_Y);
    struct mat4 spin = scene->unspun ? scene->spin : mat4_identity(), back = mat4_inverse(&spin);
    struct mat4 to_view = mat4_multiply(&request->view->from_world, &spin);
    struct still_casters still = {mat4_multiply(&upright, &back),
                                  ARENA_NEW(arena, struct draw, unspun->draw_count),
                                  ARENA_NEW(arena, bool, unspun->draw_count), 0};
    for (size_t i = 0; i < unspun->draw_count; i++) {
        struct draw draw = unspun->draws[i];
        if (!draw_blocks_light(&draw))
            continue;
        double reach = sizes * vec3_length(box_size(draw.bounds)) + least_reach;
        struct vec3 around = vec3(reach, reach, reach);
        struct box reached = {vec3_sub(draw.bounds.min, around), vec3_add(draw.bounds.max, around)};
        still.near_view[still.count] =
            !rect_is_empty(view_box_rect(request->view, reached, &to_view));
        draw.shown = draw.geometry;
        draw.matrix = mat4_multiply(&upright, &draw.matrix);
        draw.bounds = box_transform(draw.bounds, &upright);
        still.draws[still.count++] = draw;
    }
    return still;
}

void still_casters_coarsen(struct still_casters *still, const struct abilities *can, double error)
{
    for (size_t i = 0; i < still->count && can->tuned_for_cpu; i++) {
        struct draw *draw = &still->draws[i];
        if (draw->surface->material.alpha_mode != ALPHA_OPAQUE)
            continue;
        double scale = 0;
        for (int axis = 0; axis < 3; axis++)
            scale = fmax(scale, vec3_length(mat4_column(&draw->matrix, axis)));
        draw->shown = draw->geometry = geometry_coarser(draw->geometry, error / scale);
    }
}
