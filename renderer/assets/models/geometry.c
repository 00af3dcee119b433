#include "renderer/assets/models/geometry.h"

#include "base/memory.h"
#include "renderer/assets/meshes/file_order.h"

#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

enum {
    WELD_STREAMS = 16, /* the most that meshoptimizer compares */
    VERTEX_CACHE = 32,
};

/* The vertices that a mesh keeps: the source's number for each. */
struct selection {
    uint32_t *sources;
    size_t count;
};

struct weld_streams {
    struct meshopt_Stream items[WELD_STREAMS];
    size_t count; /* may exceed what `items` holds */
};

static void add_weld_streams(struct weld_streams *list, const struct stream *streams, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (streams[i].data && list->count++ < WELD_STREAMS)
            list->items[list->count - 1] = (struct meshopt_Stream){
                streams[i].data, streams[i].components * sizeof(float), streams[i].stride};
}

/* Points each index at the first of the vertices that equal its own. */
static void weld(const struct geometry *geometry)
{
    struct weld_streams streams = {0};
    add_weld_streams(&streams, geometry->attributes, ATTRIBUTE_COUNT);
    for (size_t i = 0; i < geometry->target_count; i++)
        add_weld_streams(&streams, geometry->targets[i].offsets, ATTRIBUTE_COUNT);
    for (size_t i = 0; i < geometry->influence_count; i++) {
        add_weld_streams(&streams, &geometry->influences[i].joints, 1);
        add_weld_streams(&streams, &geometry->influences[i].weights, 1);
    }
    if (streams.count > WELD_STREAMS)
        return;
    size_t count = geometry->vertex_count;
    uint32_t *groups = memory_resize(NULL, count, sizeof *groups);
    size_t group_count = meshopt_generateVertexRemapMulti(
        groups, geometry->indices, geometry->index_count, count, streams.items, streams.count);
    uint32_t *firsts = memory_resize(NULL, group_count, sizeof *firsts);
    for (size_t i = geometry->index_count; i--;)
        firsts[groups[geometry->indices[i]]] = geometry->indices[i];
    for (size_t i = 0; i < geometry->index_count; i++)
        geometry->indices[i] = firsts[groups[geometry->indices[i]]];
    free(firsts);
    free(groups);
}

/* Numbers the vertices in the order of their first use, which is also the best to fetch them in.
 * The table is shared, so that the time follows the indices and not the size of the source. */
static struct selection renumber(struct loader *loader, uint32_t *indices, size_t index_count,
                                 size_t vertex_count)
{
    if (vertex_count > loader->vertex_number_count) {
        free(loader->vertex_numbers);
        loader->vertex_numbers = memory_zeroed(vertex_count, sizeof(uint32_t));
        loader->vertex_number_count = vertex_count;
    }
    uint32_t *numbers = loader->vertex_numbers;
    size_t most = index_count < vertex_count ? index_count : vertex_count;
    struct selection used = {memory_resize(NULL, most, sizeof(uint32_t)), 0};
    for (size_t i = 0; i < index_count; i++) {
        if (!numbers[indices[i]]) {
            used.sources[used.count++] = indices[i];
            numbers[indices[i]] = used.count;
        }
        indices[i] = numbers[indices[i]] - 1;
    }
    for (size_t i = 0; i < used.count; i++)
        numbers[used.sources[i]] = 0;
    return used;
}

static struct selection select_vertices(struct loader *loader, const struct geometry *geometry,
                                        struct mesh *mesh)
{
    uint32_t *indices = geometry->indices;
    size_t count = geometry->index_count;
    bool triangles = geometry->topology == TOPOLOGY_TRIANGLES;
    if (triangles && geometry->weld)
        weld(geometry);
    struct selection used = renumber(loader, indices, count, geometry->vertex_count);
    if (!triangles || !geometry->reorder)
        return used;
    /* The FIFO method is linear; the other one is quadratic in the triangles around a vertex. */
    uint32_t *written =
        memcpy(memory_resize(NULL, count, sizeof *indices), indices, count * sizeof *indices);
    meshopt_optimizeVertexCacheFifo(indices, written, count, used.count, VERTEX_CACHE);
    mesh->file_numbers = triangles_find_numbers(indices, written, count / 3, loader->arena);
    free(written);
    struct selection ordered = renumber(loader, indices, count, used.count);
    for (size_t i = 0; i < ordered.count; i++)
        ordered.sources[i] = used.sources[ordered.sources[i]];
    free(used.sources);
    return ordered;
}

/* `padding` fills the components that the stream lacks. */
static float *gather(struct loader *loader, struct stream stream, struct selection used,
                     int components, float padding)
{
    if (!stream.data)
        return NULL;
    float *values = ARENA_NEW(loader->arena, float, used.count *components);
    for (size_t i = 0; i < used.count; i++) {
        float *vertex = values + i * components;
        const uint8_t *source = stream.data + used.sources[i] * stream.stride;
        for (int c = 0; c < components; c++)
            if (c < stream.components)
                memcpy(&vertex[c], source + c * sizeof(float), sizeof(float));
            else
                vertex[c] = padding;
    }
    return values;
}

/* Returns whether there was such a number. */
static bool zero_non_finite(float *values, size_t count)
{
    bool found = false;
    for (size_t i = 0; values && i < count; i++)
        if (!isfinite(values[i])) {
            values[i] = 0;
            found = true;
        }
    return found;
}

static bool normalize(float vector[3])
{
    double length = vec3_length(VEC3_OF(vector));
    if (!(length > 0 && isfinite(length)))
        return false;
    vec3_store(vec3_scale(VEC3_OF(vector), 1 / length), vector);
    return true;
}

static void take_normals_from_faces(const struct mesh *mesh, float *normals, const bool *broken)
{
    const float *positions = mesh->attributes[ATTRIBUTE_POSITION];
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        const uint32_t *corners = mesh->indices + i;
        struct vec3 a = VEC3_OF(positions + 3 * (size_t)corners[0]);
        struct vec3 b = VEC3_OF(positions + 3 * (size_t)corners[1]);
        struct vec3 c = VEC3_OF(positions + 3 * (size_t)corners[2]);
        struct vec3 face = vec3_normalize(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)));
        for (int corner = 0; corner < 3; corner++) {
            float *normal = normals + 3 * (size_t)corners[corner];
            if (broken[corners[corner]])
                vec3_store(vec3_add(VEC3_OF(normal), face), normal);
        }
    }
}

/* A normal with no direction would shade black. Returns false if none has one. */
static bool repair_normals(const struct mesh *mesh, float *normals)
{
    bool *broken = memory_zeroed(mesh->vertex_count, sizeof *broken);
    size_t broken_count = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (!normalize(normals + 3 * i)) {
            memset(normals + 3 * i, 0, 3 * sizeof *normals);
            broken[i] = true;
            broken_count++;
        }
    if (broken_count && mesh->topology == TOPOLOGY_TRIANGLES)
        take_normals_from_faces(mesh, normals, broken);
    for (size_t i = 0; broken_count && i < mesh->vertex_count; i++)
        if (broken[i] && !normalize(normals + 3 * i))
            normals[3 * i + 1] = 1;
    free(broken);
    return broken_count < mesh->vertex_count;
}

/* Exporters leave such tangents where UVs collapse. Returns false if none is of use. */
static bool repair_tangents(size_t count, const float *normals, float *tangents)
{
    size_t broken_count = 0;
    for (size_t i = 0; i < count; i++) {
        float *tangent = tangents + 4 * i;
        struct vec3 normal = VEC3_OF(normals + 3 * i);
        tangent[3] = tangent[3] < 0 ? -1 : 1;
        if (normalize(tangent) && fabs(vec3_dot(normal, VEC3_OF(tangent))) < 0.9999)
            continue;
        struct vec3 other = fabs(normal.y) < 0.9 ? vec3(0, 1, 0) : vec3(1, 0, 0);
        vec3_store(vec3_normalize(vec3_cross(other, normal)), tangent);
        broken_count++;
    }
    return broken_count < count;
}

static bool build_attributes(struct loader *loader, const struct geometry *geometry,
                             struct selection used, struct mesh *mesh)
{
    float *values[ATTRIBUTE_COUNT];
    for (int a = 0; a < ATTRIBUTE_COUNT; a++)
        mesh->attributes[a] = values[a] =
            gather(loader, geometry->attributes[a], used, attribute_components(a), 1);
    if (zero_non_finite(values[ATTRIBUTE_POSITION], 3 * used.count))
        return LOADER_FAIL(loader, ERROR_BAD_ASSET, geometry->place, "a position is not finite");
    for (int a = ATTRIBUTE_UV0; a <= ATTRIBUTE_COLOR; a++)
        if (zero_non_finite(values[a], attribute_components(a) * used.count))
            LOADER_WARN(loader, "%s: %s that are not finite were set to 0", geometry->place,
                        a == ATTRIBUTE_COLOR ? "colours" : "texture coordinates");
    if (values[ATTRIBUTE_NORMAL] && !repair_normals(mesh, values[ATTRIBUTE_NORMAL]))
        mesh->attributes[ATTRIBUTE_NORMAL] = NULL;
    if (!mesh->attributes[ATTRIBUTE_NORMAL] ||
        (values[ATTRIBUTE_TANGENT] &&
         !repair_tangents(used.count, values[ATTRIBUTE_NORMAL], values[ATTRIBUTE_TANGENT])))
        mesh->attributes[ATTRIBUTE_TANGENT] = NULL;
    mesh->bounds = mesh_measure(mesh);
    return true;
}

static bool build_targets(struct loader *loader, const struct geometry *geometry,
                          struct selection used, struct primitive *primitive)
{
    struct morph_target *targets =
        ARENA_NEW(loader->arena, struct morph_target, geometry->target_count);
    for (size_t i = 0; i < geometry->target_count; i++)
        for (int a = 0; a < ATTRIBUTE_COUNT; a++) {
            int components = attribute_components(a);
            float *offsets = gather(loader, geometry->targets[i].offsets[a], used, components, 0);
            if (zero_non_finite(offsets, components * used.count) && a == ATTRIBUTE_POSITION)
                return LOADER_FAIL(loader, ERROR_BAD_ASSET, geometry->place,
                                   "a position of morph target %zu is not finite", i);
            targets[i].offsets[a] = offsets;
        }
    primitive->targets = targets;
    primitive->target_count = geometry->target_count;
    return true;
}

static bool build_influences(struct loader *loader, const struct geometry *geometry,
                             struct selection used, struct primitive *primitive)
{
    struct influence_set *sets =
        ARENA_NEW(loader->arena, struct influence_set, geometry->influence_count);
    for (size_t set = 0; set < geometry->influence_count; set++) {
        const float *joints = gather(loader, geometry->influences[set].joints, used, 4, 0);
        const float *weights = gather(loader, geometry->influences[set].weights, used, 4, 0);
        for (size_t i = 0; i < 4 * used.count; i++) {
            if (weights[i] == 0)
                continue;
            if (!isfinite(weights[i]) || !(joints[i] >= 0 && joints[i] <= UINT16_MAX))
                return LOADER_FAIL(loader, ERROR_BAD_ASSET, geometry->place,
                                   "a joint or its weight is out of range");
            if ((size_t)joints[i] >= primitive->joints_needed)
                primitive->joints_needed = (size_t)joints[i] + 1;
        }
        sets[set] = (struct influence_set){joints, weights};
    }
    primitive->influences = sets;
    primitive->influence_count = geometry->influence_count;
    return true;
}

bool geometry_build(struct loader *loader, const struct geometry *geometry, struct mesh *mesh,
                    struct primitive *primitive)
{
    *mesh = (struct mesh){
        .topology = geometry->topology,
        .index_count = geometry->index_count,
        .indices = geometry->indices,
    };
    struct selection used = select_vertices(loader, geometry, mesh);
    mesh->vertex_count = used.count;
    bool ok = build_attributes(loader, geometry, used, mesh) &&
              build_targets(loader, geometry, used, primitive) &&
              build_influences(loader, geometry, used, primitive);
    free(used.sources);
    return ok;
}
