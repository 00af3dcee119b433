/* The container, the version and extension rules, and the order in which the rest is read. */
#include "renderer/assets/models/gltf/gltf.h"

#include "base/memory.h"
#include "renderer/assets/models/content.h"
#include "renderer/assets/models/gltf/animation.h"
#include "renderer/assets/models/gltf/buffers.h"
#include "renderer/assets/models/gltf/json.h"
#include "renderer/assets/models/gltf/materials.h"
#include "renderer/assets/models/gltf/meshes.h"
#include "renderer/assets/models/gltf/nodes.h"

#include <string.h>

enum {
    GLB_HEADER_BYTES = 12,
    CHUNK_HEADER_BYTES = 8,
    MAX_NESTING = 256,
    BYTES_PER_JSON_VALUE = 128, /* a cJSON node, its key, and our own note of it */
};

/* Besides those of the material table. */
static const char *const supported_extensions[] = {
    "EXT_mesh_gpu_instancing",    "EXT_meshopt_compression", "EXT_texture_webp",
    "KHR_draco_mesh_compression", "KHR_lights_punctual",     "KHR_materials_emissive_strength",
    "KHR_materials_unlit",        "KHR_materials_variants",  "KHR_mesh_quantization",
    "KHR_texture_basisu",         "KHR_texture_transform",
};

static bool split_glb(struct gltf *gltf, struct bytes content, struct bytes *json)
{
    const struct item *root = &gltf->root;
    if (content.size < GLB_HEADER_BYTES + CHUNK_HEADER_BYTES)
        return GLTF_FAIL(gltf, root, "the file is truncated within its GLB header");
    size_t version = read_u32(content.data + 4), size = read_u32(content.data + 8);
    if (version != 2)
        return LOADER_FAIL(gltf->loader, ERROR_UNSUPPORTED, "",
                           "GLB version %zu is not supported, only 2", version);
    if (size > content.size)
        return GLTF_FAIL(gltf, root, "the file is truncated: it has %zu of its %zu bytes",
                         content.size, size);
    *json = (struct bytes){0};
    for (size_t at = GLB_HEADER_BYTES, number = 0; at + CHUNK_HEADER_BYTES <= size; number++) {
        const uint8_t *type = content.data + at + 4;
        struct bytes chunk = {type + 4, read_u32(content.data + at)};
        at += CHUNK_HEADER_BYTES + chunk.size;
        if (at > size)
            return GLTF_FAIL(gltf, root, "GLB chunk %zu runs past the end of the file", number);
        if (number == 0 && memcmp(type, "JSON", 4) == 0)
            *json = chunk;
        else if (!gltf->binary_chunk.data && memcmp(type, "BIN", 4) == 0)
            gltf->binary_chunk = chunk;
    }
    while (json->size && !json->data[json->size - 1]) /* some writers pad with NULs */
        json->size--;
    return json->data || GLTF_FAIL(gltf, root, "the first GLB chunk is not JSON");
}

static cJSON *parse(struct loader *loader, struct bytes text)
{
    size_t values = 0;
    for (size_t i = 0; i < text.size; i++)
        values += text.data[i] == ',' || text.data[i] == '[' || text.data[i] == '{';
    if (!loader_charge_scratch(loader, "its JSON", (double)values * BYTES_PER_JSON_VALUE))
        return NULL;
    cJSON *json = json_parse_asset(text, MAX_NESTING, loader->err);
    loader->failed = !json;
    return json;
}

static bool check_version(struct gltf *gltf)
{
    if (!cJSON_IsObject(gltf->root.json) || !gltf_field(&gltf->root, "asset"))
        return GLTF_FAIL(gltf, &gltf->root, "is JSON but not glTF: it has no \"asset\"");
    struct item asset = gltf_object(gltf, &gltf->root, "asset");
    gltf_require(gltf, &asset, "version");
    const char *version = gltf_string(gltf, &asset, "version", "");
    const char *minimum = gltf_string(gltf, &asset, "minVersion", "2.0");
    if (strncmp(version, "2.", 2) != 0 && strcmp(version, "2") != 0)
        return LOADER_FAIL(gltf->loader, ERROR_UNSUPPORTED, "asset.version",
                           "glTF %s is not supported, only 2.0", version);
    if (strcmp(minimum, "2.0") != 0)
        return LOADER_FAIL(gltf->loader, ERROR_UNSUPPORTED, "asset.minVersion",
                           "the file needs glTF %s; only 2.0 is supported", minimum);
    return gltf_ok(gltf);
}

static bool is_supported(const char *extension)
{
    for (size_t i = 0; i < COUNT_OF(supported_extensions); i++)
        if (strcmp(extension, supported_extensions[i]) == 0)
            return true;
    return gltf_is_material_extension(extension);
}

static void warn_if_unsupported(struct gltf *gltf, const char *extension)
{
    if (extension && !is_supported(extension))
        LOADER_WARN(gltf->loader, "the extension %s is not supported and was ignored", extension);
}

/* Not every exporter lists what it uses. The depth is at most MAX_NESTING. */
static void warn_of_extensions_in(struct gltf *gltf, const cJSON *json)
{
    bool holds_extensions = json->string && strcmp(json->string, "extensions") == 0;
    for (const cJSON *child = json->child; child; child = child->next) {
        if (holds_extensions)
            warn_if_unsupported(gltf, child->string);
        if (child->child && !(child->string && strcmp(child->string, "extras") == 0))
            warn_of_extensions_in(gltf, child);
    }
}

static bool check_extensions(struct gltf *gltf)
{
    const cJSON *required = gltf_array(gltf, &gltf->root, "extensionsRequired"), *name;
    cJSON_ArrayForEach (name, required) {
        if (!cJSON_IsString(name))
            return GLTF_FAIL(gltf, &gltf->root, "extensionsRequired must hold strings");
        if (!is_supported(name->valuestring))
            return LOADER_FAIL(gltf->loader, ERROR_UNSUPPORTED, "",
                               "requires the extension %s, which is not supported",
                               name->valuestring);
    }
    const cJSON *used = gltf_array(gltf, &gltf->root, "extensionsUsed");
    cJSON_ArrayForEach (name, used)
        warn_if_unsupported(gltf, cJSON_GetStringValue(name));
    warn_of_extensions_in(gltf, gltf->root.json);
    return gltf_ok(gltf);
}

static bool index_lists(struct gltf *gltf)
{
    const struct item *root = &gltf->root;
    const struct item lights = gltf_extension(gltf, root, "KHR_lights_punctual");
    const struct item variants = gltf_extension(gltf, root, "KHR_materials_variants");
    gltf->accessors = gltf_list(gltf, root, "accessors");
    gltf->animations = gltf_list(gltf, root, "animations");
    gltf->buffers = gltf_list(gltf, root, "buffers");
    gltf->views = gltf_list(gltf, root, "bufferViews");
    gltf->cameras = gltf_list(gltf, root, "cameras");
    gltf->images = gltf_list(gltf, root, "images");
    gltf->lights = gltf_list(gltf, &lights, "lights");
    gltf->materials = gltf_list(gltf, root, "materials");
    gltf->meshes = gltf_list(gltf, root, "meshes");
    gltf->nodes = gltf_list(gltf, root, "nodes");
    gltf->samplers = gltf_list(gltf, root, "samplers");
    gltf->scenes = gltf_list(gltf, root, "scenes");
    gltf->skins = gltf_list(gltf, root, "skins");
    gltf->textures = gltf_list(gltf, root, "textures");
    gltf->variants = gltf_list(gltf, &variants, "variants");
    return gltf_ok(gltf);
}

static const char *const *read_names(struct gltf *gltf, const struct list *list)
{
    const char **names = ARENA_NEW(gltf->loader->arena, const char *, list->count);
    for (size_t i = 0; i < list->count; i++) {
        struct item item = gltf_list_item(list, i);
        names[i] = gltf_name(gltf, &item);
    }
    return names;
}

static bool read_document(struct gltf *gltf)
{
    if (!check_version(gltf) || !check_extensions(gltf) || !index_lists(gltf))
        return false;
    struct model *model = &gltf->loader->data->model;
    model->variant_names = read_names(gltf, &gltf->variants);
    model->variant_count = gltf->variants.count;
    model->animation_names = read_names(gltf, &gltf->animations);
    model->animation_count = gltf->animations.count;
    return gltf_ok(gltf) && gltf_load_buffers(gltf) && gltf_read_nodes(gltf) &&
           gltf_build_meshes(gltf) && gltf_read_skins(gltf) && gltf_read_animations(gltf);
}

static bool is_glb(struct bytes content)
{
    return bytes_start_with(content, "glTF");
}

static bool is_json_object(struct bytes content)
{
    return bytes_start_with(text_start(content), "{");
}

static bool read_gltf(struct loader *loader, struct buffer *file)
{
    struct bytes content = buffer_view(file);
    struct gltf gltf = {.loader = loader};
    loader->data->model.up = (struct optional_int){true, UP_AXIS_Y};
    struct bytes text = content;
    if (is_glb(content) && !split_glb(&gltf, content, &text))
        return false;
    cJSON *json = parse(loader, text);
    gltf.root.json = json;
    bool ok = json && read_document(&gltf);
    for (size_t i = 0; i < gltf.buffer_file_count; i++)
        buffer_release(&gltf.buffer_files[i]);
    cJSON_Delete(json);
    return ok;
}

const struct model_format gltf_format = {
    "a", "glTF", ".gltf", .shows[SIGN_SIGNATURE] = is_json_object, .read = read_gltf};
const struct model_format glb_format = {"a", "GLB", ".glb", .shows[SIGN_SIGNATURE] = is_glb,
                                        .read = read_gltf};
