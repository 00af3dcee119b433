#include "renderer/scene/surface.h"

#include "protocol/material_fields.h"

static void store_floats(float *out, const double *values, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = (float)values[i];
}

/* With `all`, the job's defaults count as given. */
static void change_factors(struct material *material, const struct job_material *changes, bool all)
{
    if (material->specular_glossiness &&
        (changes->metallic.given || changes->metallic_roughness_map)) {
        material->specular_glossiness = false;
        material->metallic = 0;
        material->roughness = 1 - material->glossiness;
        material->maps[MAP_METALLIC_ROUGHNESS].image = NULL;
    }
    if (all || changes->color.given)
        store_floats(material->color, changes->color.value, 4);

    /* A map that comes without its factor is meant as it is. */
    if (changes->emission.given)
        store_floats(material->emission, changes->emission.value, 3);
    else if (changes->emission_map)
        store_floats(material->emission, (const double[]){1, 1, 1}, 3);
    if (changes->metallic_roughness_map) {
        material->metallic = material->roughness = 1;
        all = false;
    }
    if (all || changes->metallic.given)
        material->metallic = (float)changes->metallic.value;
    if (all || changes->roughness.given) {
        material->roughness = (float)changes->roughness.value;
        material->glossiness = 1 - material->roughness;
    }
}

static void change_modes(struct material *material, const struct job_material *changes)
{
    if (changes->unlit.given)
        material->unlit = changes->unlit.value;
    if (changes->double_sided.given)
        material->double_sided = changes->double_sided.value;
    if (changes->alpha_cutoff.given)
        material->alpha_cutoff = (float)changes->alpha_cutoff.value;
    if (changes->alpha_mode.given) {
        material->alpha_mode = changes->alpha_mode.value;
        if (material->glass)
            material->maps[MAP_OPACITY].image = NULL;
        material->glass = false;
    }
}

static enum image_format slot_format(const struct material *material, enum map_slot slot)
{
    bool srgb = slot == MAP_COLOR || slot == MAP_EMISSION ||
                (slot == MAP_METALLIC_ROUGHNESS && material->specular_glossiness);
    return slot == MAP_HEIGHT ? IMAGE_GREY_FLOAT : srgb ? IMAGE_SRGB_ALPHA8 : IMAGE_RGBA8;
}

static bool slot_is_used(const struct surface *surface, enum map_slot slot, bool coverage_only)
{
    const struct material *material = &surface->material;
    bool has_holes = material->alpha_mode != ALPHA_OPAQUE;
    switch (slot) {
    case MAP_COLOR:
        return has_holes || !coverage_only;
    case MAP_OPACITY:
        return has_holes || material->glass;
    case MAP_HEIGHT:
        return surface->mapping >= MAPPING_PARALLAX && (has_holes || !coverage_only);
    case MAP_NORMAL:
        return surface->mapping >= MAPPING_NORMAL && !coverage_only && !material->unlit;
    default:
        return !coverage_only && !material->unlit;
    }
}

static bool find_textures(struct surface *surface, const struct surface_source *source,
                          const struct job_material *changes, struct library *library,
                          struct error *err)
{
    const struct texture_source from_job[MAP_COUNT] = {
        [MAP_COLOR] = {changes->color_map, .field = "color_map"},
        [MAP_METALLIC_ROUGHNESS] = {changes->metallic_roughness_map,
                                    .field = "metallic_roughness_map"},
        [MAP_NORMAL] = {changes->normal_map, .field = "normal_map"},
        [MAP_OCCLUSION] = {changes->occlusion_map, .field = "occlusion_map"},
        [MAP_EMISSION] = {changes->emission_map, .field = "emission_map"},
        [MAP_HEIGHT] = {changes->depth_map ? changes->depth_map : changes->height_map,
                        .field = changes->depth_map ? "depth_map" : "height_map"},
    };
    struct material *material = &surface->material;
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++) {
        struct texture_source texture = from_job[slot];
        texture.path = changes->path;
        if (texture.name)
            material->maps[slot] = material_default().maps[slot];
        else if (material->maps[slot].image)
            texture = (struct texture_source){.model_name = source->object->model,
                                              .image = material->maps[slot].image,
                                              .path = source->object->path,
                                              .field = "model"};
        else
            continue;
        texture.premultiplied = slot == MAP_COLOR && material->alpha_mode != ALPHA_OPAQUE &&
                                (material->alpha_mode == ALPHA_BLEND || material->alpha_cutoff > 0);
        if (!slot_is_used(surface, slot, source->coverage_only))
            continue;
        if (!source->has_uvs && material->maps[slot].uv_set == 0)
            warnings_add(library->warnings,
                         "%s: a mesh has no texture coordinates, and is drawn without its maps",
                         source->object->path);
        else if (!library_texture(library, texture, slot_format(material, slot),
                                  &surface->textures[slot], err))
            return false;
    }
    return true;
}

static void choose_mapping(struct surface *surface, const struct job_material *changes)
{
    const struct material_map *maps = surface->material.maps;
    bool heights = changes->height_map || changes->depth_map || maps[MAP_HEIGHT].image;
    bool normals = changes->normal_map || maps[MAP_NORMAL].image;
    surface->mapping = heights ? MAPPING_POM : MAPPING_NORMAL;
    if (changes->mapping.given) {
        surface->mapping = changes->mapping.value;
        surface->lacks_mapping = surface->mapping >= MAPPING_PARALLAX
                                     ? !heights
                                     : surface->mapping == MAPPING_NORMAL && !normals;
    }
}

bool surface_init(struct surface *surface, const struct surface_source *source,
                  struct library *library, struct error *err)
{
    const struct job_material *changes = source->changes ? source->changes : job_default_material();
    *surface = (struct surface){.material = source->base ? *source->base : material_default(),
                                .height_scale = (float)changes->height_scale.value,
                                .white_is_deep = changes->depth_map};
    store_floats(surface->uv_scale, changes->uv_scale.value, 2);
    change_factors(&surface->material, changes, !source->base);
    /* Whoever computes a mesh rarely minds its winding. */
    surface->material.double_sided |= source->object->mesh != NULL;
    change_modes(&surface->material, changes);
    if (changes->color.value[3] < 1 && surface->material.alpha_mode == ALPHA_OPAQUE &&
        !changes->alpha_mode.given)
        warnings_add(library->warnings,
                     "%s.color: its alpha has no effect unless alpha_mode is \"blend\" or \"mask\"",
                     changes->path);

    if (surface->material.unlit && (changes->emission.given || changes->emission_map))
        warnings_add(library->warnings, "%s: an unlit material has no emission", changes->path);

    choose_mapping(surface, changes);
    if (!find_textures(surface, source, changes, library, err))
        return false;
    /* An emission map is mostly black, so without it the factor would make everything glow. */
    if (!surface->textures[MAP_EMISSION] &&
        (changes->emission_map || surface->material.maps[MAP_EMISSION].image))
        store_floats(surface->material.emission, (const double[]){0, 0, 0}, 3);
    if (!surface->textures[MAP_HEIGHT])
        surface->mapping = surface->textures[MAP_NORMAL] ? MAPPING_NORMAL : MAPPING_FLAT;
    return true;
}
