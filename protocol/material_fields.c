#include "protocol/material_fields.h"

#include "protocol/field_messages.h"
#include "protocol/field_read.h"
#include "protocol/field_rows.h"

#include <pthread.h>

enum { RELIEF = 1 }; /* a group of exclusive fields */

static bool check_material(struct field_reader *reader, const cJSON *json, void *target)
{
    const struct job_material *material = target;
    const cJSON *cutoff = cJSON_GetObjectItem(json, "alpha_cutoff");
    if (cutoff && material->alpha_mode.given && material->alpha_mode.value != ALPHA_MASK)
        field_warn_unused(reader, cutoff->string, "unless \"alpha_mode\" is \"mask\"");
    return true;
}

#define HOLDER struct job_material
static const struct field material_fields[] = {
    {"color", "Base colour, with alpha", FIELD_COLOR, OPTIONAL(color), RANGE(0, 1),
     .initial = {1, 1, 1, 1}, .absent = "white"},
    {"metallic", "0 is a dielectric and 1 a metal", FIELD_NUMBER, OPTIONAL(metallic), RANGE(0, 1)},
    {"roughness", "0 is a mirror and 1 is matt", FIELD_NUMBER, OPTIONAL(roughness), RANGE(0, 1),
     .initial = {0.5}},
    {"emission", "Radiance that the surface gives off; may exceed 1", FIELD_COLOR,
     OPTIONAL(emission), AT_LEAST(0), .initial = {0, 0, 0, 1}, .absent = "black"},
    {"unlit", "Show the base colour as it is, with no light or tone map", FIELD_BOOL,
     OPTIONAL(unlit)},
    {"double_sided", "Draw back faces too, except where a twin face looks that way", FIELD_BOOL,
     OPTIONAL(double_sided), .absent = "true for a mesh, false for a shape"},
    {"alpha_mode", "Whether alpha is ignored, cuts the surface out, or blends it", FIELD_ENUM,
     OPTIONAL(alpha_mode), NAMES("opaque", "mask", "blend")},
    {"alpha_cutoff", "A mask keeps the surface from this alpha up", FIELD_NUMBER,
     OPTIONAL(alpha_cutoff), RANGE(0, 1), .initial = {0.5}},
    {"uv_scale", "How often the maps repeat along u and v", FIELD_VECTOR, OPTIONAL(uv_scale),
     .length = 2, .repeats = true, .initial = {1, 1}},
    {"color_map", "Base colour (sRGB) and alpha", FIELD_FILE, AT(color_map)},
    {"normal_map", "Tangent-space normals, with green up as in glTF", FIELD_FILE, AT(normal_map)},
    {"metallic_roughness_map", "Roughness in green and metallic in blue", FIELD_FILE,
     AT(metallic_roughness_map)},
    {"occlusion_map", "Ambient occlusion in red", FIELD_FILE, AT(occlusion_map)},
    {"emission_map", "Emitted colour (sRGB)", FIELD_FILE, AT(emission_map)},
    {"height_map", "Relief in which white is high", FIELD_FILE, AT(height_map), .group = RELIEF},
    {"depth_map", "Relief in which white is deep", FIELD_FILE, AT(depth_map), .group = RELIEF,
     .side = 1},
    {"height_scale", "Depth of the relief below the surface, in UV units", FIELD_NUMBER,
     OPTIONAL(height_scale), AT_LEAST(0), .initial = {0.05}},
    {"mapping", "How the normal map and the relief are drawn", FIELD_ENUM, OPTIONAL(mapping),
     NAMES("flat", "normal", "parallax", "pom", "pom_shadow"),
     .absent = "the richest up to \"pom\" that the maps allow"},
};
const struct record material_record = {"material", "Material", FIELDS(material_fields),
                                       .path = SLOT(path), .check = check_material};
#undef HOLDER

static struct job_material default_material = {.path = ""};

static void init_default_material(void)
{
    record_init(&material_record, &default_material);
}

const struct job_material *job_default_material(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_default_material);
    return &default_material;
}

void job_material_merge(struct job_material *material, const struct job_material *changes)
{
    record_merge(&material_record, material, changes);
    material->path = changes->path;
}
