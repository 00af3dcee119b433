#include "renderer/assets/models/assimp/materials.h"

#include "base/memory.h"
#include "renderer/assets/models/assimp/images.h"
#include "renderer/assets/models/assimp/mtl.h"

#include <float.h>
#include <string.h>

static const struct aiMaterialProperty *
find_property(const struct aiMaterial *material, const char *key, unsigned type, unsigned index)
{
    for (unsigned i = 0; i < material->mNumProperties; i++) {
        const struct aiMaterialProperty *property = material->mProperties[i];
        if (property->mSemantic == type && property->mIndex == index &&
            strcmp(property->mKey.data, key) == 0)
            return property;
    }
    return NULL;
}

/* Leaves `values` alone unless the property has `count` finite floats. */
static bool read_floats(const struct aiMaterial *material, const char *key, unsigned type,
                        unsigned index, float *values, size_t count)
{
    const struct aiMaterialProperty *property = find_property(material, key, type, index);
    float found[8];
    if (!property || property->mDataLength < count * sizeof *found ||
        (property->mType != aiPTI_Float && property->mType != aiPTI_Buffer))
        return false;
    memcpy(found, property->mData, count * sizeof *found);
    for (size_t i = 0; i < count; i++)
        if (!isfinite(found[i]))
            return false;
    memcpy(values, found, count * sizeof *found);
    return true;
}

static int read_int(const struct aiMaterial *material, const char *key, unsigned type,
                    unsigned index)
{
    const struct aiMaterialProperty *property = find_property(material, key, type, index);
    int value = 0;
    if (property && property->mDataLength == sizeof value)
        memcpy(&value, property->mData, sizeof value);
    return value;
}

/* "" if there is none. A string is stored after its 32-bit length, with its NUL. */
static const char *read_string(const struct aiMaterial *material, const char *key, unsigned type,
                               unsigned index)
{
    const struct aiMaterialProperty *property = find_property(material, key, type, index);
    return property && property->mType == aiPTI_String ? property->mData + sizeof(uint32_t) : "";
}

static enum texture_wrap read_wrap(const struct aiMaterial *source, const char *key, unsigned type)
{
    int mode = read_int(source, key, type, 0);
    return mode == aiTextureMapMode_Wrap     ? WRAP_REPEAT
           : mode == aiTextureMapMode_Mirror ? WRAP_MIRROR
                                             : WRAP_CLAMP;
}

/* Returns the name of the material's texture of this type, or "". */
static const char *read_options(const struct import *import, const struct aiMaterial *source,
                                unsigned type, struct map_options *options)
{
    float uv[5] = {0, 0, 1, 1, 0}; /* struct aiUVTransform */
    read_floats(source, AI_MATKEY_UVTRANSFORM(type, 0), uv, 5);
    *options = (struct map_options){
        .offset = {uv[0], uv[1]}, .scale = {uv[2], uv[3]}, .angle = uv[4], .bump_scale = 1};
    const char *name = read_string(source, AI_MATKEY_TEXTURE(type, 0));
    return import->format == IMPORT_OBJ ? import_map_options(name, options) : name;
}

/* The file's transform acts on UVs whose v runs up, and ours are flipped. */
static void store_uv_transform(const struct map_options *options, float rows[2][3])
{
    const float *offset = options->offset, *scale = options->scale;
    double cosine = cosf(options->angle), sine = sinf(options->angle);
    vec3_store(vec3(cosine * scale[0], sine * scale[1], offset[0] - sine * scale[1]), rows[0]);
    vec3_store(vec3(0 - sine * scale[0], cosine * scale[1], 1 - offset[1] - cosine * scale[1]),
               rows[1]);
}

/* Leaves `map` alone and returns NULL if the material has no such texture. */
static struct import_image *read_map(struct import *import, const struct aiMaterial *source,
                                     enum aiTextureType type, struct material_map *map)
{
    struct map_options options;
    const char *name = read_options(import, source, type, &options);
    if (!*name)
        return NULL;
    if (*read_string(source, AI_MATKEY_TEXTURE(type, 1)))
        LOADER_WARN(import->loader, "of layered textures, only the first is drawn");
    struct import_image *image = import_image(import, name);
    map->image = &image->image;
    map->sampler.wrap_u = read_wrap(source, _AI_MATKEY_MAPPINGMODE_U_BASE, type);
    map->sampler.wrap_v = read_wrap(source, _AI_MATKEY_MAPPINGMODE_V_BASE, type);
    map->uv_set = read_int(source, AI_MATKEY_UVWSRC(type, 0)) == 1;
    if (options.clamp)
        map->sampler.wrap_u = map->sampler.wrap_v = WRAP_CLAMP;
    store_uv_transform(&options, map->transform);
    return image;
}

static struct import_image *read_color(struct import *import, const struct aiMaterial *source,
                                       struct material *material)
{
    float *color = material->color;
    struct material_map *map = &material->maps[MAP_COLOR];
    struct import_image *image = read_map(import, source, aiTextureType_DIFFUSE, map);
    if (!image)
        image = read_map(import, source, aiTextureType_BASE_COLOR, map);
    if (!read_floats(source, AI_MATKEY_BASE_COLOR, color, 3))
        read_floats(source, AI_MATKEY_COLOR_DIFFUSE, color, 3);
    /* Only in OBJ does the colour tint a texture, and a grey one is an exporter's default. */
    bool grey = color[0] == color[1] && color[1] == color[2];
    for (int i = 0; i < 3; i++)
        color[i] =
            image && (grey || import->format != IMPORT_OBJ) ? 1 : (float)clamp(color[i], 0, 1);
    return image;
}

static void read_finish(const struct aiMaterial *source, struct material *material)
{
    float shininess = 0, specular[3] = {1, 1, 1};
    read_floats(source, AI_MATKEY_SHININESS, &shininess, 1);
    read_floats(source, AI_MATKEY_COLOR_SPECULAR, specular, 3);
    /* Walter et al. 2007 match a Phong exponent with alpha² = 2 / (exponent + 2). */
    bool shiny = shininess > 0 && specular[0] + specular[1] + specular[2] > 0;
    material->roughness = shiny ? (float)pow(2 / (shininess + 2.0), 0.25) : 1;
    read_floats(source, AI_MATKEY_ROUGHNESS_FACTOR, &material->roughness, 1);
    read_floats(source, AI_MATKEY_METALLIC_FACTOR, &material->metallic, 1);
    material->roughness = (float)clamp(material->roughness, 0, 1);
    material->metallic = (float)clamp(material->metallic, 0, 1);
}

static void read_emission(struct import *import, const struct aiMaterial *source,
                          struct material *material)
{
    float *emission = material->emission;
    struct material_map *map = &material->maps[MAP_EMISSION];
    read_floats(source, AI_MATKEY_COLOR_EMISSIVE, emission, 3);
    bool mapped = read_map(import, source, aiTextureType_EMISSIVE, map) ||
                  read_map(import, source, aiTextureType_EMISSION_COLOR, map);
    bool dark = emission[0] + emission[1] + emission[2] <= 0;
    for (int i = 0; i < 3; i++)
        emission[i] = mapped && dark ? 1 : (float)clamp(emission[i], 0, FLT_MAX);
}

static void read_relief(struct import *import, const struct aiMaterial *source,
                        struct material *material)
{
    static const enum aiTextureType types[] = {aiTextureType_HEIGHT, aiTextureType_NORMAL_CAMERA,
                                               aiTextureType_NORMALS};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct material_map map = material_no_map;
        struct import_image *image = read_map(import, source, types[i], &map);
        if (!image)
            continue;
        map.image = import_normal_map(import, image);
        material->maps[MAP_NORMAL] = map;
        struct map_options options;
        read_options(import, source, types[i], &options);
        material->normal_scale = options.bump_scale;
    }
}

/* A cut-out, such as a leaf, is partly clear only at its rim. It is cheaper and keeps its depth. */
static enum alpha_mode mode_for(struct coverage coverage)
{
    if (coverage.partial > 0.25 || (coverage.partial > 0.01 && coverage.partial > coverage.clear))
        return ALPHA_BLEND;
    return coverage.clear > 0 ? ALPHA_MASK : ALPHA_OPAQUE;
}

/* FBX and Collada have a way to say that a colour map's alpha is opacity. Where they do not say
 * so, it may be a game's gloss, and counts only if it has the looks of a cut-out. */
static enum alpha_mode color_alpha_mode(struct import *import, struct import_image *color,
                                        bool named_as_opacity)
{
    enum alpha_mode mode = color ? mode_for(import_alpha_coverage(import, color)) : ALPHA_OPAQUE;
    return mode == ALPHA_MASK || named_as_opacity || import->format == IMPORT_OBJ ? mode
                                                                                  : ALPHA_OPAQUE;
}

static void read_opacity(struct import *import, const struct aiMaterial *source,
                         struct import_image *color, struct material *material)
{
    struct material_map *map = &material->maps[MAP_OPACITY];
    struct import_image *image = read_map(import, source, aiTextureType_OPACITY, map);
    float opacity = 1;
    read_floats(source, AI_MATKEY_OPACITY, &opacity, 1);
    if (opacity <= 0 && (image || import->format != IMPORT_OBJ))
        opacity = 1;
    else if (opacity < 1 && import->inverts_opacity)
        opacity = 1 - opacity;
    material->color[3] = (float)clamp(opacity, 0, 1);
    enum alpha_mode mode = ALPHA_OPAQUE;
    if (image && image != color) {
        import_opacity_map(import, image);
        map->image = image->opacities;
        mode = mode_for(image->of_opacities);
    } else {
        map->image = NULL; /* its alpha is meant, which the colour map brings anyway */
    }
    struct material_map *color_map = &material->maps[MAP_COLOR];
    if (mode != ALPHA_OPAQUE && color && material_maps_coincide(map, color_map) &&
        import_cut_out(import, color, image)) {
        color_map->image = color->cut_out;
        map->image = NULL;
    }
    if (mode == ALPHA_OPAQUE)
        mode = color_alpha_mode(import, color, image == color);
    if (mode == ALPHA_OPAQUE && map->image) /* so that the renderer reports one it cannot read */
        mode = ALPHA_MASK;
    material->alpha_mode = opacity < 1 ? ALPHA_BLEND : mode;
}

static void warn_of_other_maps(struct import *import, const struct aiMaterial *source)
{
    static const struct {
        enum aiTextureType type;
        const char *name;
    } others[] = {
        {aiTextureType_SPECULAR, "specular"},           {aiTextureType_SHININESS, "shininess"},
        {aiTextureType_DISPLACEMENT, "displacement"},   {aiTextureType_METALNESS, "metalness"},
        {aiTextureType_DIFFUSE_ROUGHNESS, "roughness"}, {aiTextureType_REFLECTION, "reflection"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (*read_string(source, AI_MATKEY_TEXTURE(others[i].type, 0)))
            LOADER_WARN(import->loader, "%s maps were left out", others[i].name);
}

static void convert(struct import *import, const struct aiMaterial *source, bool coloured,
                    struct material *material)
{
    struct import_image *color = read_color(import, source, material);
    /* Vertex colours stand in for a grey that nobody chose. */
    if (coloured && material->color[0] == material->color[1] &&
        material->color[1] == material->color[2])
        material->color[0] = material->color[1] = material->color[2] = 1;
    read_finish(source, material);
    read_emission(import, source, material);
    read_relief(import, source, material);
    read_opacity(import, source, color, material);
    read_map(import, source, aiTextureType_AMBIENT_OCCLUSION, &material->maps[MAP_OCCLUSION]);
    warn_of_other_maps(import, source);
}

void import_begin_materials(struct import *import)
{
    const struct aiScene *scene = import->scene;
    import->materials =
        arena_alloc(&import->loader->scratch, scene->mNumMaterials, sizeof *import->materials);
    for (unsigned i = 0; import->format != IMPORT_OBJ && i < scene->mNumMaterials; i++) {
        const struct aiMaterial *source = scene->mMaterials[i];
        float opacity = 1;
        read_floats(source, AI_MATKEY_OPACITY, &opacity, 1);
        if (opacity > 0 || *read_string(source, AI_MATKEY_TEXTURE(aiTextureType_OPACITY, 0)))
            continue;
        /* Collada's exporters disagree on which end of the scale is clear. */
        import->inverts_opacity = import->format == IMPORT_COLLADA;
        LOADER_WARN(import->loader, "materials with an opacity of 0 were taken to be opaque");
    }
}

const struct material *import_material(struct import *import, const struct aiMesh *mesh,
                                       bool coloured)
{
    const struct material **known = &import->materials[mesh->mMaterialIndex][coloured];
    if (*known)
        return *known;
    const struct aiMaterial *source = import->scene->mMaterials[mesh->mMaterialIndex];
    struct material *material = ARENA_NEW(import->loader->arena, struct material, 1);
    *material = material_plain(coloured);
    const char *name = read_string(source, AI_MATKEY_NAME);
    if (import->format != IMPORT_STL && strcmp(name, AI_DEFAULT_MATERIAL_NAME) != 0) {
        if (!import->materials[mesh->mMaterialIndex][!coloured])
            loader_note_material(import->loader, name, material);
        convert(import, source, coloured, material);
    }
    return *known = material;
}
