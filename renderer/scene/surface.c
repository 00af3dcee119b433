#include "renderer/scene/surface.h"

#include "base/memory.h"
#include "protocol/material_fields.h"

#include <string.h>

static void store_floats(float *out, const double *values, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = (float)values[i];
}

/* The job's map for a slot. */
struct job_map {
    const char *file, *field;
};

#define AS_JOB_MAP(slot, name, ...) \
    case slot:                      \
        return (struct job_map){changes->name, #name};

static struct job_map job_map(const struct job_material *changes, enum map_slot slot)
{
    switch (slot) {
        JOB_MAPS(AS_JOB_MAP)
    case MAP_HEIGHT:
        return changes->depth_map ? (struct job_map){changes->depth_map, "depth_map"}
                                  : (struct job_map){changes->height_map, "height_map"};
    default:
        return (struct job_map){0};
    }
}

#define STORE_FACTOR(kind, name, ...)                                                \
    if (changes->name.given == given)                                                \
        store_floats((float *)&material->name, (const double *)&changes->name.value, \
                     FACTOR_ROW(name)->count);

/* Either the factors that the job gives, or its defaults for the others. */
static void store_factors(struct material *material, const struct job_material *changes, bool given)
{
    JOB_FACTORS(STORE_FACTOR)
}

static void change_factors(struct material *material, const struct job_material *changes)
{
    if (material->specular_glossiness &&
        (changes->metallic.given || changes->metallic_roughness_map)) {
        material->specular_glossiness = false;
        material->metallic = 0;
        material->roughness = 1 - material->glossiness;
        material->maps[MAP_METALLIC_ROUGHNESS].image = NULL;
    }
    /* A map that comes without its factor is meant as it is. */
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++) {
        const struct material_map_row *row = &material_map_rows[slot];
        if (job_map(changes, slot).file)
            for (size_t i = 0; i < COUNT_OF(row->multiplies) && row->multiplies[i]; i++)
                material_fill(material, row->multiplies[i], 1);
    }
    store_factors(material, changes, true);
    if (changes->roughness.given && material->specular_glossiness)
        material->glossiness = 1 - material->roughness;
}

static void change_modes(struct material *material, const struct job_material *changes)
{
    if (changes->unlit.given)
        material->unlit = changes->unlit.value;
    if (changes->double_sided.given)
        material->double_sided = changes->double_sided.value;
    if (changes->alpha_cutoff.given)
        material->alpha_cutoff = (float)changes->alpha_cutoff.value;
    if (changes->alpha_mode.given)
        material->alpha_mode = changes->alpha_mode.value;
}

static void choose_strokes(struct surface *surface, const struct job_material *changes,
                           bool coverage_only)
{
    surface->point_size = (float)changes->point_size.value;
    surface->line_width = (float)changes->line_width.value;
    if (!changes->edges.enabled || coverage_only)
        return;
    surface->edges.width = (float)changes->edges.width;
    surface->edges.angle = (float)changes->edges.angle;
    store_floats(surface->edges.color, changes->edges.color, 4);
}

static enum image_format slot_format(const struct material *material, enum map_slot slot)
{
    bool srgb = material_map_rows[slot].srgb ||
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
        return has_holes;
    case MAP_HEIGHT:
        return surface->mapping >= MAPPING_PARALLAX && (has_holes || !coverage_only);
    case MAP_NORMAL:
        return surface->mapping >= MAPPING_NORMAL && !coverage_only && !material->unlit;
    default:
        return !coverage_only && (!material->unlit || material_map_rows[slot].also_unlit);
    }
}

/* Then the roughness of dark fibres, which hardly show, should not dilute that of bright ones. */
static bool sheen_has_one_image(const struct material *material, const struct job_material *changes)
{
    const char *color = job_map(changes, MAP_SHEEN_COLOR).file;
    const char *roughness = job_map(changes, MAP_SHEEN_ROUGHNESS).file;
    if (color || roughness)
        return color && roughness && strcmp(color, roughness) == 0;
    return material->maps[MAP_SHEEN_COLOR].image == material->maps[MAP_SHEEN_ROUGHNESS].image;
}

static bool find_textures(struct surface *surface, const struct surface_source *source,
                          const struct job_material *changes, struct library *library,
                          struct error *err)
{
    struct material *material = &surface->material;
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++) {
        struct job_map from_job = job_map(changes, slot);
        if (!from_job.file && !material->maps[slot].image)
            continue;
        struct texture_source texture = {from_job.file, .path = changes->path,
                                         .field = from_job.field};
        if (from_job.file)
            material->maps[slot] = material_no_map;
        else
            texture = (struct texture_source){.model_name = source->object->model,
                                              .image = material->maps[slot].image,
                                              .path = source->object->path,
                                              .field = "model"};
        texture.premultiplied = slot == MAP_COLOR && material->alpha_mode != ALPHA_OPAQUE &&
                                (material->alpha_mode == ALPHA_BLEND || material->alpha_cutoff > 0);
        texture.alpha_by_color = (slot == MAP_SHEEN_COLOR || slot == MAP_SHEEN_ROUGHNESS) &&
                                 sheen_has_one_image(material, changes);
        if (!slot_is_used(surface, slot, source->coverage_only))
            continue;
        if (!source->has_uvs && material->maps[slot].uv_set == 0)
            warnings_add(library->warnings,
                         "%s: a mesh has no texture coordinates, and is drawn without its maps",
                         source->object->path);
        else if (!library_texture(library, texture,
                                  texture.alpha_by_color ? IMAGE_SRGB_ALPHA8
                                                         : slot_format(material, slot),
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

static bool is_grey(const float color[3], float value)
{
    return color[0] == value && color[1] == value && color[2] == value;
}

static unsigned lobes_of(const struct surface *surface)
{
    const struct material *material = &surface->material;
    bool specular = material->ior != FACTOR_ROW(ior)->initial || material->specular < 1 ||
                    !is_grey(material->specular_color, 1) || surface->textures[MAP_SPECULAR] ||
                    surface->textures[MAP_SPECULAR_COLOR];
    bool transmits = material->transmission > 0 || material->diffuse_transmission > 0;
    return (specular ? LOBE_SPECULAR : 0) | (material->transmission > 0 ? LOBE_TRANSMISSION : 0) |
           (transmits && material->thickness > 0 ? LOBE_VOLUME : 0) |
           (material->diffuse_transmission > 0 ? LOBE_DIFFUSE_TRANSMISSION : 0) |
           (material->clearcoat > 0 ? LOBE_CLEARCOAT : 0) |
           (is_grey(material->sheen_color, 0) ? 0 : LOBE_SHEEN) |
           (material->iridescence > 0 ? LOBE_IRIDESCENCE : 0) |
           (material->anisotropy > 0 ? LOBE_ANISOTROPY : 0);
}

bool surface_init(struct surface *surface, const struct surface_source *source,
                  struct library *library, struct error *err)
{
    const struct job_material *changes = source->changes ? source->changes : job_default_material();
    *surface = (struct surface){.material = source->base ? *source->base : material_default(),
                                .height_scale = (float)changes->height_scale.value,
                                .white_is_deep = changes->depth_map};
    store_floats(surface->uv_scale, changes->uv_scale.value, 2);
    if (!source->base)
        store_factors(&surface->material, changes, false);
    else if (source->base->attenuation_distance > 0) /* a model that is scaled keeps its tint */
        surface->material.attenuation_distance = (float)fmin(
            source->base->attenuation_distance * cbrt(fabs(mat4_determinant(source->placement))),
            LARGEST_NUMBER);
    change_factors(&surface->material, changes);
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

    choose_strokes(surface, changes, source->coverage_only);
    choose_mapping(surface, changes);
    if (!find_textures(surface, source, changes, library, err))
        return false;
    /* An emission map is mostly black, so without it the factor would make everything glow. */
    if (!surface->textures[MAP_EMISSION] &&
        (changes->emission_map || surface->material.maps[MAP_EMISSION].image))
        store_floats(surface->material.emission, (const double[]){0, 0, 0}, 3);
    if (!surface->textures[MAP_HEIGHT])
        surface->mapping = surface->textures[MAP_NORMAL] ? MAPPING_NORMAL : MAPPING_FLAT;
    surface->lobes = surface->material.unlit ? 0 : lobes_of(surface);
    surface->material.glass = surface->lobes & LOBE_TRANSMISSION;
    return true;
}
