#include "renderer/assets/models/gltf/meshes.h"

#include "renderer/assets/models/gltf/accessors.h"
#include "renderer/assets/models/gltf/draco_shim.h"
#include "renderer/assets/models/gltf/json.h"
#include "renderer/assets/models/gltf/materials.h"
#include "renderer/assets/models/gltf/views.h"

#include <stdio.h>
#include <string.h>

enum mode {
    MODE_POINTS,
    MODE_LINES,
    MODE_LINE_LOOP,
    MODE_LINE_STRIP,
    MODE_TRIANGLES,
    MODE_TRIANGLE_STRIP,
    MODE_TRIANGLE_FAN,
};

enum { MAX_INFLUENCE_SETS = 32 };

/* An attribute, and the stream that will hold it. */
struct source {
    char name[24];
    struct accessor *accessor;
    bool is_target;
    struct stream *stream;
    struct source *next;
};

struct gltf_primitive {
    struct item item, draco;
    enum mode mode;
    int uv_sources[2];
    struct accessor *indices;
    struct source *sources;
    struct bytes compressed;
    size_t element_count; /* indices in the file, or vertices if there are none */
    size_t vertex_floats, deformed_floats;
    struct geometry geometry;
    struct primitive result;
};

/* The length of the plain list that `count` indices of a mode make. */
static size_t list_length(enum mode mode, size_t count)
{
    switch (mode) {
    case MODE_POINTS:
        return count;
    case MODE_LINES:
        return count - count % 2;
    case MODE_LINE_LOOP:
        return count < 2 ? 0 : 2 * count;
    case MODE_LINE_STRIP:
        return count < 2 ? 0 : 2 * (count - 1);
    case MODE_TRIANGLES:
        return count - count % 3;
    default:
        return count < 3 ? 0 : 3 * (count - 2);
    }
}

/* Which of the file's `count` indices goes to place `i` of the list: glTF 2.0, section 3.7.2.1. */
static size_t list_source(enum mode mode, size_t i, size_t count)
{
    size_t triangle = i / 3, corner = i % 3;
    switch (mode) {
    case MODE_LINE_LOOP:
    case MODE_LINE_STRIP:
        return (i / 2 + i % 2) % count;
    case MODE_TRIANGLE_STRIP:
        return triangle + (triangle % 2 && corner ? 3 - corner : corner);
    case MODE_TRIANGLE_FAN:
        return corner == 2 ? 0 : triangle + corner + 1;
    default:
        return i;
    }
}

static struct source *add_source(struct gltf *gltf, struct gltf_primitive *primitive,
                                 const struct item *holder, const char *name, int types,
                                 struct stream *stream)
{
    struct accessor *accessor = gltf_accessor(gltf, holder, name, types);
    if (!accessor)
        return NULL;
    struct source *source = ARENA_NEW(&gltf->loader->scratch, struct source, 1);
    *source = (struct source){.accessor = accessor, .stream = stream, .next = primitive->sources};
    snprintf(source->name, sizeof source->name, "%s", name);
    return primitive->sources = source;
}

/* The attributes of the primitive itself, or of one of its morph targets. */
static void add_attributes(struct gltf *gltf, struct gltf_primitive *primitive,
                           const struct item *holder, struct stream *streams, bool is_target)
{
    char uv_names[2][24];
    for (int set = 0; set < 2; set++)
        snprintf(uv_names[set], sizeof uv_names[set], "TEXCOORD_%d", primitive->uv_sources[set]);
    const char *const names[] = {"POSITION",  "NORMAL",    "TANGENT",
                                 uv_names[0], uv_names[1], "COLOR_0"};
    const int types[] = {VEC3, VEC3, is_target ? VEC3 : VEC4, VEC2, VEC2, VEC3 | VEC4};
    for (int a = 0; a < ATTRIBUTE_COUNT; a++) {
        struct source *source =
            add_source(gltf, primitive, holder, names[a], types[a], &streams[a]);
        if (!source)
            continue;
        source->is_target = is_target;
        primitive->vertex_floats += attribute_components(a);
        if (is_target)
            continue;
        primitive->deformed_floats += attribute_components(a);
        if (a == ATTRIBUTE_POSITION)
            primitive->geometry.vertex_count = source->accessor->count;
    }
}

static void add_influences(struct gltf *gltf, struct gltf_primitive *primitive,
                           const struct item *attributes)
{
    struct influence_streams *sets = NULL;
    for (int set = 0; gltf_ok(gltf); set++) {
        char joints[24], weights[24];
        snprintf(joints, sizeof joints, "JOINTS_%d", set);
        snprintf(weights, sizeof weights, "WEIGHTS_%d", set);
        if (!gltf_field(attributes, joints) || !gltf_require(gltf, attributes, weights))
            return;
        if (set == MAX_INFLUENCE_SETS) {
            loader_set_error(gltf->loader, ERROR_LIMIT, attributes->place,
                             "has more than %d sets of joints", MAX_INFLUENCE_SETS);
            return;
        }
        if (!sets)
            sets = ARENA_NEW(&gltf->loader->scratch, struct influence_streams, MAX_INFLUENCE_SETS);
        add_source(gltf, primitive, attributes, joints, VEC4, &sets[set].joints);
        add_source(gltf, primitive, attributes, weights, VEC4, &sets[set].weights);
        primitive->vertex_floats += 8;
        primitive->geometry.influences = sets;
        primitive->geometry.influence_count++;
    }
}

static void add_targets(struct gltf *gltf, struct gltf_primitive *primitive)
{
    struct list list = gltf_list(gltf, &primitive->item, "targets");
    struct target_streams *targets =
        ARENA_NEW(&gltf->loader->scratch, struct target_streams, list.count);
    for (size_t i = 0; i < list.count && gltf_ok(gltf); i++) {
        struct item target = gltf_list_item(&list, i);
        add_attributes(gltf, primitive, &target, targets[i].offsets, true);
    }
    primitive->geometry.targets = targets;
    primitive->geometry.target_count = list.count;
}

/* Takes the material that `holder` names, and notes what it asks of the primitive. */
static const struct material *use_material(struct gltf *gltf, struct gltf_primitive *primitive,
                                           const struct item *holder, const struct item *attributes)
{
    const struct gltf_material *used = gltf_material(gltf, holder);
    for (int set = 0; set < 2; set++) {
        int source = used->uv_sources[set];
        if (source == GLTF_NONE)
            continue;
        char name[24];
        snprintf(name, sizeof name, "TEXCOORD_%d", source);
        if (!gltf_field(attributes, name))
            LOADER_WARN(gltf->loader, "%s: its material needs %s, which it lacks", holder->place,
                        name);
        if (primitive->uv_sources[set] == GLTF_NONE)
            primitive->uv_sources[set] = source;
        else if (primitive->uv_sources[set] != source)
            LOADER_WARN(gltf->loader, "%s: the variants use too many UV sets; %s is replaced",
                        holder->place, name);
    }
    if (used->material.alpha_mode == ALPHA_BLEND || used->material.transmission > 0)
        primitive->geometry.reorder = false;
    return &used->material;
}

static void read_variants(struct gltf *gltf, struct gltf_primitive *primitive,
                          const struct item *attributes)
{
    struct item extension = gltf_extension(gltf, &primitive->item, "KHR_materials_variants");
    struct list mappings = gltf_list(gltf, &extension, "mappings");
    size_t count = 0;
    for (size_t i = 0; i < mappings.count; i++)
        count +=
            cJSON_GetArraySize(gltf_field(&(struct item){.json = mappings.items[i]}, "variants"));
    struct variant_material *variants =
        ARENA_NEW(gltf->loader->arena, struct variant_material, count);
    primitive->result.variants = variants;
    primitive->result.variant_count = count;
    for (size_t i = 0; i < mappings.count; i++) {
        struct item mapping = gltf_list_item(&mappings, i);
        gltf_require(gltf, &mapping, "material");
        const struct material *material = use_material(gltf, primitive, &mapping, attributes);
        const cJSON *numbers = gltf_array(gltf, &mapping, "variants"), *number;
        cJSON_ArrayForEach (number, numbers)
            *variants++ = (struct variant_material){
                gltf_index_value(gltf, &mapping, "variants", number, &gltf->variants), material};
    }
}

/* The stream's own counts stand, as in every viewer: exporters leave stale ones in the accessors.
 */
static void take_draco_counts(struct gltf_primitive *primitive, struct draco_counts counts)
{
    primitive->geometry.vertex_count = counts.vertices;
    primitive->element_count = counts.indices ? counts.indices : counts.vertices;
    if (counts.indices)
        primitive->mode = MODE_TRIANGLES;
}

static bool measure_draco(struct gltf *gltf, struct gltf_primitive *primitive)
{
    struct gltf_view *view = gltf_view(gltf, &primitive->draco);
    if (!gltf_require(gltf, &primitive->draco, "bufferView") || !gltf_view_data(gltf, view))
        return false;
    primitive->compressed = (struct bytes){view->data, view->size};
    struct draco_counts counts;
    if (!draco_measure(view->data, view->size, &counts))
        return GLTF_FAIL(gltf, &primitive->draco, "the data is not a Draco 2.2 stream");
    take_draco_counts(primitive, counts);
    return true;
}

/* At most this many vertices are kept. */
static double kept_vertices(const struct gltf_primitive *primitive)
{
    size_t all = primitive->geometry.vertex_count;
    return (double)(primitive->draco.json || all < primitive->element_count
                        ? all
                        : primitive->element_count);
}

static double kept_bytes(const struct gltf_primitive *primitive)
{
    return sizeof(float) * kept_vertices(primitive) * (double)primitive->vertex_floats +
           sizeof(uint32_t) * (double)list_length(primitive->mode, primitive->element_count);
}

/* Returns whether the primitive has something to draw. */
static bool measure_primitive(struct gltf *gltf, struct gltf_primitive *primitive)
{
    const struct item *item = &primitive->item;
    struct item attributes = gltf_object(gltf, item, "attributes");
    size_t mode = gltf_size(gltf, item, "mode", MODE_TRIANGLES);
    if (!gltf_require(gltf, item, "attributes"))
        return false;
    if (mode > MODE_TRIANGLE_FAN)
        return GLTF_FAIL(gltf, item, "mode has the unknown value %zu", mode);
    primitive->mode = mode;
    primitive->geometry = (struct geometry){.place = item->place, .reorder = true};
    primitive->uv_sources[0] = primitive->uv_sources[1] = GLTF_NONE;
    primitive->result.material = use_material(gltf, primitive, item, &attributes);
    read_variants(gltf, primitive, &attributes);
    if (primitive->uv_sources[0] == GLTF_NONE) /* for a job's own maps, and the uv channel */
        primitive->uv_sources[0] = 0;

    add_attributes(gltf, primitive, &attributes, primitive->geometry.attributes, false);
    add_influences(gltf, primitive, &attributes);
    add_targets(gltf, primitive);
    primitive->indices = gltf_accessor(gltf, item, "indices", SCALAR);
    primitive->element_count =
        primitive->indices ? primitive->indices->count : primitive->geometry.vertex_count;
    primitive->draco = gltf_extension(gltf, item, "KHR_draco_mesh_compression");
    if (!gltf_ok(gltf) || (primitive->draco.json && !measure_draco(gltf, primitive)))
        return false;
    if (!gltf_field(&attributes, "POSITION") ||
        !list_length(primitive->mode, primitive->element_count)) {
        LOADER_WARN(gltf->loader, "%s has too few positions to draw and was left out", item->place);
        return false;
    }
    return loader_charge_kept(gltf->loader, item->place, kept_bytes(primitive));
}

const struct gltf_mesh *gltf_measure_mesh(struct gltf *gltf, int index)
{
    if (gltf->meshes.results[index])
        return gltf->meshes.results[index];
    struct arena *scratch = &gltf->loader->scratch;
    struct item item = gltf_list_item(&gltf->meshes, index);
    struct list list = gltf_list(gltf, &item, "primitives");
    if (!gltf_require(gltf, &item, "primitives") ||
        !loader_charge_scratch(gltf->loader, item.place,
                               (double)(list.count * sizeof(struct gltf_primitive))))
        return NULL;
    struct gltf_mesh *mesh = ARENA_NEW(scratch, struct gltf_mesh, 1);
    if (cJSON_IsString(cJSON_GetObjectItemCaseSensitive(item.json, "name")))
        mesh->name = gltf_name(gltf, &item);
    mesh->first = gltf->primitive_count;
    mesh->primitives = ARENA_NEW(scratch, struct gltf_primitive, list.count);
    for (size_t i = 0; i < list.count && gltf_ok(gltf); i++) {
        struct gltf_primitive *primitive = &mesh->primitives[mesh->count];
        *primitive = (struct gltf_primitive){.item = gltf_list_item(&list, i)};
        if (!measure_primitive(gltf, primitive))
            continue;
        mesh->count++;
        mesh->vertices += kept_vertices(primitive);
        mesh->deformed_bytes +=
            kept_vertices(primitive) * (double)(primitive->deformed_floats * sizeof(float));
        size_t targets = primitive->geometry.target_count;
        if (targets && mesh->target_count && targets != mesh->target_count)
            (void)GLTF_FAIL(gltf, &item, "its primitives differ in their number of morph targets");
        if (targets)
            mesh->target_count = targets;
    }
    gltf->primitive_count += mesh->count;
    double *weights = ARENA_NEW(gltf->loader->arena, double, mesh->target_count);
    if (mesh->target_count)
        gltf_numbers(gltf, &item, "weights", weights, mesh->target_count);
    mesh->weights = weights;
    return gltf_ok(gltf) ? (gltf->meshes.results[index] = mesh) : NULL;
}

/* `draco` may be NULL. What it gives goes into `temporary`. */
static bool read_sources(struct gltf *gltf, struct gltf_primitive *primitive,
                         struct draco_geometry *draco, struct arena *temporary)
{
    struct item ids = gltf_object(gltf, &primitive->draco, "attributes");
    size_t count = primitive->geometry.vertex_count;
    for (struct source *source = primitive->sources; source; source = source->next) {
        struct accessor *accessor = source->accessor;
        if (draco && !source->is_target && gltf_field(&ids, source->name)) {
            float *values = arena_alloc(temporary, count, accessor->components * sizeof(float));
            if (!draco_read_attribute(draco, gltf_size(gltf, &ids, source->name, 0),
                                      accessor->components, accessor->normalized, values))
                return GLTF_FAIL(gltf, &ids, "the Draco data has no %s that fits %s", source->name,
                                 accessor->item.place);
            *source->stream = stream_of(values, accessor->components);
        } else if (accessor->count != count) {
            return GLTF_FAIL(gltf, &primitive->item, "%s (%s) has %zu elements for %zu vertices",
                             source->name, accessor->item.place, accessor->count, count);
        } else {
            *source->stream = gltf_accessor_stream(gltf, accessor);
        }
    }
    return gltf_ok(gltf);
}

static bool read_indices(struct gltf *gltf, struct gltf_primitive *primitive,
                         const struct draco_geometry *faces, struct arena *temporary)
{
    struct geometry *geometry = &primitive->geometry;
    enum mode mode = primitive->mode;
    size_t count = primitive->element_count, length = list_length(mode, count);
    bool plain = mode == MODE_POINTS || mode == MODE_LINES || mode == MODE_TRIANGLES;
    uint32_t *indices = ARENA_NEW(plain ? gltf->loader->arena : temporary, uint32_t, count);
    const struct accessor *accessor = primitive->draco.json ? NULL : primitive->indices;
    /* With one index for each vertex, the exporter shared none. */
    geometry->weld = count == geometry->vertex_count;
    if (faces)
        draco_read_indices(faces, indices);
    else if (accessor && !gltf_accessor_indices(gltf, accessor, indices))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!faces && !accessor)
            indices[i] = i;
        else if (indices[i] >= geometry->vertex_count)
            return GLTF_FAIL(gltf, &primitive->item,
                             "index %u in %s is out of range: there are %zu vertices", indices[i],
                             accessor ? accessor->item.place : "the Draco data",
                             geometry->vertex_count);
    if (plain && length < count)
        LOADER_WARN(gltf->loader, "%s ends in an incomplete %s, which was left out",
                    primitive->item.place, mode == MODE_LINES ? "line" : "triangle");
    geometry->topology = mode == MODE_POINTS     ? TOPOLOGY_POINTS
                         : mode < MODE_TRIANGLES ? TOPOLOGY_LINES
                                                 : TOPOLOGY_TRIANGLES;
    geometry->index_count = length;
    geometry->indices = plain ? indices : ARENA_NEW(gltf->loader->arena, uint32_t, length);
    for (size_t i = 0; !plain && i < length; i++)
        geometry->indices[i] = indices[list_source(mode, i, count)];
    return true;
}

static struct draco_geometry *decode_draco(struct gltf *gltf, struct gltf_primitive *primitive,
                                           struct draco_counts *counts)
{
    struct draco_geometry *draco =
        draco_decode(primitive->compressed.data, primitive->compressed.size, counts);
    double charged = kept_bytes(primitive);
    if (draco)
        take_draco_counts(primitive, *counts);
    if (!draco || !list_length(primitive->mode, primitive->element_count))
        (void)GLTF_FAIL(gltf, &primitive->draco, "the compressed data is damaged");
    loader_charge_kept(gltf->loader, primitive->item.place, kept_bytes(primitive) - charged);
    return draco;
}

static bool build_primitive(struct gltf *gltf, struct gltf_primitive *primitive, struct mesh *mesh)
{
    struct arena temporary = {0};
    struct draco_counts counts = {0};
    struct draco_geometry *draco =
        primitive->draco.json ? decode_draco(gltf, primitive, &counts) : NULL;
    bool ok = gltf_ok(gltf) && read_sources(gltf, primitive, draco, &temporary) &&
              read_indices(gltf, primitive, counts.indices ? draco : NULL, &temporary) &&
              geometry_build(gltf->loader, &primitive->geometry, mesh, &primitive->result);
    draco_destroy(draco);
    arena_release(&temporary);
    return ok;
}

bool gltf_build_meshes(struct gltf *gltf)
{
    struct model_data *data = gltf->loader->data;
    struct mesh *meshes = ARENA_NEW(&data->arena, struct mesh, gltf->primitive_count);
    struct primitive *primitives = ARENA_NEW(&data->arena, struct primitive, gltf->primitive_count);
    for (size_t index = 0; index < gltf->meshes.count; index++) {
        const struct gltf_mesh *mesh = gltf->meshes.results[index];
        for (size_t i = 0; mesh && i < mesh->count; i++) {
            if (!build_primitive(gltf, &mesh->primitives[i], &meshes[mesh->first + i]))
                return false;
            primitives[mesh->first + i] = mesh->primitives[i].result;
            meshes[mesh->first + i].name = mesh->name;
        }
    }
    data->model.meshes = meshes;
    data->model.mesh_count = gltf->primitive_count;
    data->primitives = primitives;
    return true;
}
