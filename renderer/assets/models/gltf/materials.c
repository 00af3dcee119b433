#include "renderer/assets/models/gltf/materials.h"

#include "renderer/assets/models/gltf/buffers.h"
#include "renderer/assets/models/gltf/json.h"
#include "renderer/assets/models/gltf/views.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

enum {
    GL_NEAREST = 9728,
    GL_LINEAR = 9729,
    GL_NEAREST_MIPMAP_NEAREST = 9984,
    GL_LINEAR_MIPMAP_NEAREST = 9985,
    GL_NEAREST_MIPMAP_LINEAR = 9986,
    GL_LINEAR_MIPMAP_LINEAR = 9987,
    GL_REPEAT = 10497,
    GL_CLAMP_TO_EDGE = 33071,
    GL_MIRRORED_REPEAT = 33648,
};

/* Views may overlap, so their copies could add up to far more than the file. */
static bool keep_view(struct gltf *gltf, struct gltf_view *view)
{
    if (view->kept.data)
        return true;
    uint64_t limit = gltf->loader->limits->file_bytes;
    gltf->image_bytes += (double)view->size;
    if (gltf->image_bytes > (double)limit)
        return LOADER_FAIL(gltf->loader, ERROR_LIMIT, view->item.place,
                           "the embedded images are larger than the limit file_bytes, %" PRIu64,
                           limit);
    const uint8_t *data = gltf_view_data(gltf, view);
    if (!data)
        return false;
    uint8_t *copy = arena_alloc(gltf->loader->arena, view->size, 1);
    view->kept = (struct bytes){memcpy(copy, data, view->size), view->size};
    return true;
}

/* NULL if it is damaged. */
static const struct model_image *read_image(struct gltf *gltf, int index)
{
    const struct model_image *known = gltf->images.results[index];
    if (known)
        return known->reference || known->embedded.data ? known : NULL;
    struct arena *arena = gltf->loader->arena;
    struct item item = gltf_list_item(&gltf->images, index);
    struct model_image *image = ARENA_NEW(arena, struct model_image, 1);
    const char *uri = gltf_string(gltf, &item, "uri", NULL);
    struct gltf_view *view = gltf_view(gltf, &item);
    image->label = arena_strdup(arena, item.place);
    const char *fault = NULL;
    if (view) {
        if (keep_view(gltf, view))
            image->embedded = view->kept;
    } else if (!uri) {
        fault = "it has neither a uri nor a bufferView";
    } else if (gltf_is_data_uri(uri)) {
        fault = gltf_decode_data_uri(gltf, uri, arena, &image->embedded);
    } else {
        image->label = image->reference = gltf_reference(uri, arena);
    }
    if (fault)
        LOADER_WARN(gltf->loader, "%s: %s; rendered without this texture", item.place, fault);
    gltf->images.results[index] = image;
    return fault ? NULL : image;
}

static enum texture_wrap read_wrap(struct gltf *gltf, const struct item *sampler, const char *key)
{
    size_t wrap = gltf_size(gltf, sampler, key, GL_REPEAT);
    if (wrap != GL_REPEAT && wrap != GL_CLAMP_TO_EDGE && wrap != GL_MIRRORED_REPEAT)
        (void)GLTF_FAIL(gltf, sampler, "%s has the unknown value %zu", key, wrap);
    return wrap == GL_CLAMP_TO_EDGE     ? WRAP_CLAMP
           : wrap == GL_MIRRORED_REPEAT ? WRAP_MIRROR
                                        : WRAP_REPEAT;
}

static struct sampler read_sampler(struct gltf *gltf, const struct item *texture)
{
    int index = gltf_index(gltf, texture, "sampler", &gltf->samplers);
    if (index == GLTF_NONE)
        return (struct sampler){0};
    struct item item = gltf_list_item(&gltf->samplers, index);
    size_t minify = gltf_size(gltf, &item, "minFilter", GL_LINEAR_MIPMAP_LINEAR);
    struct sampler sampler = {
        .wrap_u = read_wrap(gltf, &item, "wrapS"),
        .wrap_v = read_wrap(gltf, &item, "wrapT"),
        .magnify_nearest = gltf_size(gltf, &item, "magFilter", GL_LINEAR) == GL_NEAREST,
        .minify_nearest = minify == GL_NEAREST || minify == GL_NEAREST_MIPMAP_NEAREST ||
                          minify == GL_NEAREST_MIPMAP_LINEAR,
    };
    if (minify == GL_NEAREST || minify == GL_LINEAR)
        sampler.mip = MIP_NONE;
    else if (minify == GL_NEAREST_MIPMAP_NEAREST || minify == GL_LINEAR_MIPMAP_NEAREST)
        sampler.mip = MIP_NEAREST;
    return sampler;
}

static void read_texture(struct gltf *gltf, int index, struct material_map *map)
{
    struct item texture = gltf_list_item(&gltf->textures, index);
    struct item webp = gltf_extension(gltf, &texture, "EXT_texture_webp");
    struct item basis = gltf_extension(gltf, &texture, "KHR_texture_basisu");
    const struct item *holder = gltf_field(&webp, "source")      ? &webp
                                : gltf_field(&texture, "source") ? &texture
                                                                 : &basis;
    int source = gltf_index(gltf, holder, "source", &gltf->images);
    if (source == GLTF_NONE)
        LOADER_WARN(gltf->loader, "%s has no image in a supported format and was left out",
                    texture.place);
    else
        map->image = read_image(gltf, source);
    map->sampler = read_sampler(gltf, &texture);
}

static void read_transform(struct gltf *gltf, const struct item *transform, float rows[2][3])
{
    double offset[2] = {0, 0}, scale[2] = {1, 1};
    gltf_numbers(gltf, transform, "offset", offset, 2);
    gltf_numbers(gltf, transform, "scale", scale, 2);
    double angle = gltf_number(gltf, transform, "rotation", 0);
    vec3_store(vec3(cos(angle) * scale[0], sin(angle) * scale[1], offset[0]), rows[0]);
    vec3_store(vec3(0 - sin(angle) * scale[0], cos(angle) * scale[1], offset[1]), rows[1]);
}

/* Leaves the file's own number in uv_set. */
static void read_map(struct gltf *gltf, const struct item *owner, const char *key,
                     struct material_map *map)
{
    struct item info = gltf_object(gltf, owner, key);
    int index = gltf_index(gltf, &info, "index", &gltf->textures);
    if (!info.json || !gltf_require(gltf, &info, "index"))
        return;
    read_texture(gltf, index, map);
    struct item transform = gltf_extension(gltf, &info, "KHR_texture_transform");
    read_transform(gltf, &transform, map->transform);
    size_t set = gltf_size(gltf, &transform, "texCoord", gltf_size(gltf, &info, "texCoord", 0));
    map->uv_set = set < INT32_MAX ? (int)set : INT32_MAX;
}

/* Exporters overshoot glTF's ranges, and viewers hold the values within them. */
static void read_factor(struct gltf *gltf, const struct item *owner, const char *key,
                        const struct material_factor_row *row, struct material *material)
{
    float *factor = &material->factors[row->first];
    double values[4] = {0};
    if (row->count == 1)
        values[0] = gltf_number(gltf, owner, key, *factor);
    else if (!gltf_numbers(gltf, owner, key, values, row->count))
        return;
    for (int i = 0; i < row->count; i++)
        factor[i] = (float)clamp(values[i], row->min, row->max);
}

/* The object that has the place's key. Absent if the place is not one for this material. */
static struct item owner_of(struct gltf *gltf, const struct item *item,
                            const struct material *material, const struct gltf_place *place,
                            bool also_unlit)
{
    bool replaced = material->specular_glossiness && place->object &&
                    strcmp(place->object, GLTF_PBR_OBJECT) == 0;
    if (!place->key || replaced || (material->unlit && !also_unlit))
        return (struct item){0};
    struct item owner = place->extension ? gltf_extension(gltf, item, place->extension) : *item;
    return place->object ? gltf_object(gltf, &owner, place->object) : owner;
}

static void read_rows(struct gltf *gltf, const struct item *item, struct material *material)
{
    for (enum material_factor factor = 0; factor < FACTOR_COUNT; factor++) {
        const struct material_factor_row *row = &material_factor_rows[factor];
        struct item owner = owner_of(gltf, item, material, &row->gltf, row->also_unlit);
        if (owner.json)
            read_factor(gltf, &owner, row->gltf.key, row, material);
    }
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++) {
        const struct material_map_row *row = &material_map_rows[slot];
        struct item owner = owner_of(gltf, item, material, &row->gltf, row->also_unlit);
        if (owner.json)
            read_map(gltf, &owner, row->gltf.key, &material->maps[slot]);
    }
}

/* What this extension has in place of pbrMetallicRoughness. */
static void read_specular_glossiness(struct gltf *gltf, const struct item *item,
                                     struct material *material)
{
    struct item owner = gltf_extension(gltf, item, GLTF_SPECULAR_GLOSSINESS);
    material->specular_glossiness = owner.json;
    read_factor(gltf, &owner, "diffuseFactor", FACTOR_ROW(color), material);
    read_map(gltf, &owner, "diffuseTexture", &material->maps[MAP_COLOR]);
    read_map(gltf, &owner, "specularGlossinessTexture", &material->maps[MAP_METALLIC_ROUGHNESS]);
}

static void read_emission(struct gltf *gltf, const struct item *item, struct material *material)
{
    struct item extension = gltf_extension(gltf, item, "KHR_materials_emissive_strength");
    double strength = gltf_number(gltf, &extension, "emissiveStrength", 1), factor[3] = {0};
    gltf_numbers(gltf, item, "emissiveFactor", factor, 3);
    /* An emission map is mostly black, so without it the factor would make everything glow. */
    if (gltf_field(item, "emissiveTexture") && !material->maps[MAP_EMISSION].image)
        return;
    for (int i = 0; i < 3; i++)
        material->emission[i] = (float)clamp(factor[i] * strength, 0, FLT_MAX);
}

/* Sets 0 and 1 keep their places, and any other takes one that is free. */
static void assign_uv_sets(struct gltf *gltf, const struct item *item, struct gltf_material *result)
{
    struct material_map *maps = result->material.maps;
    int *sources = result->uv_sources;
    for (int slot = 0; slot < MAP_COUNT; slot++)
        if (maps[slot].image && maps[slot].uv_set < 2)
            sources[maps[slot].uv_set] = maps[slot].uv_set;
    for (int slot = 0; slot < MAP_COUNT; slot++) {
        int source = maps[slot].uv_set;
        if (source < 2)
            continue;
        int set = sources[1] == source || sources[1] == GLTF_NONE ? 1 : 0;
        maps[slot].uv_set = set;
        if (!maps[slot].image)
            continue;
        if (sources[set] == source || sources[set] == GLTF_NONE) {
            sources[set] = source;
        } else {
            maps[slot].image = NULL;
            LOADER_WARN(gltf->loader,
                        "%s uses more than two UV sets; the textures on TEXCOORD_%d were left out",
                        item->place, source);
        }
    }
}

static struct gltf_material *read_material(struct gltf *gltf, const struct item *item)
{
    static const char *const alpha_modes[] = {
        [ALPHA_OPAQUE] = "OPAQUE", [ALPHA_MASK] = "MASK", [ALPHA_BLEND] = "BLEND", NULL};
    struct gltf_material *result = ARENA_NEW(gltf->loader->arena, struct gltf_material, 1);
    *result = (struct gltf_material){material_default(), {GLTF_NONE, GLTF_NONE}};
    struct material *material = &result->material;
    material->alpha_mode = gltf_choice(gltf, item, "alphaMode", alpha_modes);
    material->alpha_cutoff = (float)gltf_number(gltf, item, "alphaCutoff", 0.5);
    material->double_sided = gltf_bool(gltf, item, "doubleSided");
    material->unlit = gltf_extension(gltf, item, "KHR_materials_unlit").json;
    read_specular_glossiness(gltf, item, material);
    read_rows(gltf, item, material);
    if (!material->unlit)
        read_emission(gltf, item, material);
    assign_uv_sets(gltf, item, result);
    return result;
}

const struct gltf_material *gltf_material(struct gltf *gltf, const struct item *item)
{
    int index = gltf_index(gltf, item, "material", &gltf->materials);
    if (index == GLTF_NONE) {
        if (!gltf->default_material)
            gltf->default_material = read_material(gltf, &(struct item){0});
        return gltf->default_material;
    }
    if (!gltf->materials.results[index]) {
        struct item material = gltf_list_item(&gltf->materials, index);
        struct gltf_material *read = read_material(gltf, &material);
        loader_note_material(gltf->loader, gltf_name(gltf, &material), &read->material);
        gltf->materials.results[index] = read;
    }
    return gltf->materials.results[index];
}

static bool is_in(const struct gltf_place *place, const char *extension)
{
    return place->extension && strcmp(place->extension, extension) == 0;
}

bool gltf_is_material_extension(const char *extension)
{
    for (enum material_factor factor = 0; factor < FACTOR_COUNT; factor++)
        if (is_in(&material_factor_rows[factor].gltf, extension))
            return true;
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++)
        if (is_in(&material_map_rows[slot].gltf, extension))
            return true;
    return false;
}
