#include "protocol/material_fields.h"

#include "protocol/field_messages.h"
#include "protocol/field_read.h"
#include "protocol/field_rows.h"

#include <assert.h>
#include <pthread.h>

enum { RELIEF = 1 }; /* a group of exclusive fields */

static bool check_material(struct field_reader *reader, const cJSON *json, void *target)
{
    const struct job_material *material = target;
    const cJSON *cutoff = cJSON_GetObjectItem(json, "alpha_cutoff");
    if (cutoff && material->alpha_mode.given && material->alpha_mode.value != ALPHA_MASK)
        field_warn_unused(reader, cutoff->string, "unless \"alpha_mode\" is \"mask\"");
    if (material->ior.value > 0 && material->ior.value < 1)
        return REFUSE(reader, "ior", "must be at least 1, or 0 for an infinite one");
    return true;
}

#define NUMBER_FIELD(value) FIELD_NUMBER, .initial = {value}
#define RGB_FIELD(grey) \
    FIELD_COLOR, .initial = {grey, grey, grey, 1}, .absent = (grey) ? "white" : "black"
#define RGBA_FIELD RGB_FIELD
#define AS_FACTOR_FIELD(kind, name, initial, least, most, doc, ...) \
    {#name,                                                         \
     doc,                                                           \
     kind##_FIELD(initial),                                         \
     OPTIONAL(name),                                                \
     .bounded = (least) > -LARGEST_NUMBER,                          \
     .min = (least),                                                \
     .max = (most) < LARGEST_NUMBER ? (most) : LARGEST_NUMBER},
#define AS_MAP_FIELD(slot, name, define, doc, ...) {#name, doc, FIELD_FILE, AT(name)},

static bool enable_edges(struct field_reader *reader, const cJSON *json, void *target)
{
    (void)reader, (void)json;
    ((struct job_edges *)target)->enabled = true;
    return true;
}

#define PIXELS(least) FIELD_NUMBER, RANGE(least, 255)

#define HOLDER struct job_edges
static const struct field edges_fields[] = {
    {"angle", "Borders are drawn, and where faces meet at more than these degrees; 0 draws all",
     FIELD_NUMBER, AT(angle), RANGE(0, 180), .initial = {30}},
    {"color", "Unlit; its alpha blends", RGBA_FIELD(0), AT(color), RANGE(0, 1)},
    {"width", "Pixels", PIXELS(0.1), AT(width), .initial = {1}},
};
static const struct record edges_record = {"edges", "Edges", FIELDS(edges_fields),
                                           .check = enable_edges};
#undef HOLDER

#define HOLDER struct job_material
/* clang-format off */
static const struct field material_fields[] = {
    CORE_FACTORS(AS_FACTOR_FIELD)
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
    CORE_MAPS(AS_MAP_FIELD)
    {"height_map", "Relief in which white is high", FIELD_FILE, AT(height_map), .group = RELIEF},
    {"depth_map", "Relief in which white is deep", FIELD_FILE, AT(depth_map), .group = RELIEF,
     .side = 1},
    {"height_scale", "Depth of the relief below the surface, in UV units", FIELD_NUMBER,
     OPTIONAL(height_scale), AT_LEAST(0), .initial = {0.05}},
    {"mapping", "How the normal map and the relief are drawn", FIELD_ENUM, OPTIONAL(mapping),
     NAMES("flat", "normal", "parallax", "pom", "pom_shadow"),
     .absent = "the richest up to \"pom\" that the maps allow"},
    {"point_size", "The side of a point's square, in pixels", PIXELS(1), OPTIONAL(point_size),
     .absent = "1, and 1 more for each 500 rows of the image"},
    {"line_width", "Pixels", PIXELS(0.1), OPTIONAL(line_width), .absent = "a hairline"},
    {"edges", "Lines along creases and borders, in color and radiance alone", FIELD_RECORD,
     AT(edges), GIVEN(edges.given), .record = &edges_record, .absent = "false",
     .otherwise = FORM(.kind = FIELD_BOOL, AT(edges.enabled), GIVEN(edges.given))},
    LOBE_FACTORS(AS_FACTOR_FIELD)
    LOBE_MAPS(AS_MAP_FIELD)
};
/* clang-format on */
static_assert(COUNT_OF(material_fields) <= MOST_FIELDS, "raise MOST_FIELDS");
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

bool job_material_has_maps(const struct job_material *material)
{
    for (size_t i = 0; i < COUNT_OF(material_fields); i++) {
        const void *value = (const char *)material + material_fields[i].offset;
        if (material_fields[i].kind == FIELD_FILE && *(const char *const *)value)
            return true;
    }
    return false;
}
