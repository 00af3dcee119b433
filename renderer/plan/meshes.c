#include "renderer/plan/meshes.h"

static bool same_sampler(struct sampler a, struct sampler b)
{
    return a.wrap_u == b.wrap_u && a.wrap_v == b.wrap_v && a.mip == b.mip &&
           a.magnify_nearest == b.magnify_nearest && a.minify_nearest == b.minify_nearest;
}

static bool has_mipmaps(const struct surface *surface, enum map_slot slot)
{
    return surface->textures[slot] && surface->material.maps[slot].sampler.mip != MIP_NONE;
}

static bool occlusion_is_in_roughness_map(const struct surface *surface)
{
    const struct material_map *occlusion = &surface->material.maps[MAP_OCCLUSION];
    const struct material_map *roughness = &surface->material.maps[MAP_METALLIC_ROUGHNESS];
    return surface->textures[MAP_OCCLUSION] &&
           surface->textures[MAP_OCCLUSION] == surface->textures[MAP_METALLIC_ROUGHNESS] &&
           material_maps_coincide(occlusion, roughness) &&
           same_sampler(occlusion->sampler, roughness->sampler);
}

static bool takes_solid_parts(struct mesh_use use, const struct draw *draw)
{
    return use.purpose == MESHES_GBUFFER && draw_has_blended_parts(draw);
}

/* 0 if nothing is cut out. */
static float alpha_cutoff(struct mesh_use use, const struct draw *draw)
{
    const struct material *material = &draw->surface->material;
    if (material->alpha_mode == ALPHA_MASK)
        return material->alpha_cutoff;
    if (material->alpha_mode == ALPHA_OPAQUE || use.purpose == MESHES_FORWARD)
        return 0;
    if (takes_solid_parts(use, draw))
        return SOLID_ALPHA;
    return use.purpose == MESHES_SHADOW ? 0.5F : fminf(use.alpha_threshold, SOLID_ALPHA);
}

/* The choices that decide where a surface has holes. */
static void choose_coverage(struct mesh_call *call, struct mesh_use use, bool every_map)
{
    const struct draw *draw = call->placed->draw;
    const struct surface *surface = draw->surface;
    struct mesh_variant *variant = &call->variant;
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++) {
        if (!surface->textures[slot] || !(every_map || slot == MAP_COLOR || slot == MAP_OPACITY))
            continue;
        variant->maps[slot] = true;
        variant->map_transforms |= !material_map_is_plain(&surface->material.maps[slot]);
        variant->mip_bias = use.one_of_several;
    }
    variant->alpha_test = call->alpha_cutoff > 0;
    variant->cut_out = variant->alpha_test && use.purpose == MESHES_GBUFFER &&
                       surface->material.alpha_mode == ALPHA_MASK;
    variant->fine_cuts = variant->alpha_test && !takes_solid_parts(use, draw) &&
                         (has_mipmaps(surface, MAP_COLOR) || has_mipmaps(surface, MAP_OPACITY));
    variant->vertex_colors = draw->geometry->mesh->attributes[ATTRIBUTE_COLOR];
}

static void choose_looks(struct mesh_variant *variant, struct mesh_use use, const struct draw *draw)
{
    const struct surface *surface = draw->surface;
    const struct material *material = &surface->material;
    const struct mesh *mesh = draw->geometry->mesh;
    const struct texture *color_map = surface->textures[MAP_COLOR];
    variant->paint_is_encoded = use.purpose != MESHES_FORWARD && !color_map &&
                                !variant->vertex_colors && !material->specular_glossiness;
    variant->solid_parts = use.purpose == MESHES_FORWARD && draw_has_solid_parts(draw);
    variant->premultiplied = color_map && color_map->premultiplied;
    variant->sharp_color_map =
        has_mipmaps(surface, MAP_COLOR) && !material->maps[MAP_COLOR].sampler.minify_nearest;
    variant->occlusion_in_roughness_map = occlusion_is_in_roughness_map(surface);
    variant->relief_march = surface->mapping >= MAPPING_POM;
    variant->relief_lights = surface->mapping == MAPPING_POM_SHADOW ? use.relief_lights : 0;
    variant->specular_glossiness = material->specular_glossiness && !material->unlit;
    unsigned lobes = draw_lobes(draw);
#define X(member, define) variant->member = lobes & LOBE_##define;
    LOBES(X)
#undef X
    variant->alpha_blend = use.purpose == MESHES_FORWARD && material->alpha_mode == ALPHA_BLEND;
    variant->vertex_normals = mesh->attributes[ATTRIBUTE_NORMAL];
    variant->vertex_tangents = variant->vertex_normals && mesh->attributes[ATTRIBUTE_TANGENT] &&
                               (surface->mapping != MAPPING_FLAT || variant->anisotropy ||
                                surface->textures[MAP_CLEARCOAT_NORMAL]);
    variant->triangles = mesh->topology == TOPOLOGY_TRIANGLES;
}

const struct mesh_list *mesh_list_of(const struct draw_list *draws, struct mesh_use use,
                                     struct arena *arena)
{
    struct mesh_list *list = ARENA_NEW(arena, struct mesh_list, 1);
    bool only_depth = use.purpose == MESHES_DEPTH || use.purpose == MESHES_SHADOW;
    struct batch_list batches =
        batches_of(draws, only_depth ? BATCHES_IN_ANY_ORDER : BATCHES_IN_ORDER, arena);
    *list = (struct mesh_list){use, ARENA_NEW(arena, struct mesh_call, batches.count), 0};
    for (size_t i = 0; i < batches.count; i++) {
        const struct draw *draw = batches.items[i].items[0]->draw;
        if (use.purpose == MESHES_DEPTH && (draw->surface->material.alpha_mode != ALPHA_OPAQUE ||
                                            draw->geometry->mesh->topology != TOPOLOGY_TRIANGLES))
            continue;
        if (draw->surface->is_edge && use.purpose != MESHES_FORWARD)
            continue;
        struct mesh_call *call = &list->calls[list->count++];
        call->variant.points = draw->shown->mesh->topology == TOPOLOGY_POINTS;
        call->variant.ribbons = draw->shown->mesh->topology == TOPOLOGY_RIBBONS;
        call->variant.edges = draw->surface->is_edge;
        call->batch = batches.items[i];
        call->placed = call->batch.items[0];
        call->alpha_cutoff = alpha_cutoff(use, draw);
        if (!only_depth || call->alpha_cutoff > 0)
            choose_coverage(call, use, !only_depth);
        if (!only_depth)
            choose_looks(&call->variant, use, draw);
    }
    return list;
}
