#include "renderer/assets/meshes/inline_mesh.h"

#include "base/memory.h"
#include "base/srgb.h"
#include "renderer/assets/meshes/npy.h"
#include "renderer/assets/meshes/smooth.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

enum { POSITIONS, INDICES, NORMALS, UVS, COLORS, LIST_COUNT };

/* One of an inline mesh's lists, wherever its numbers are. */
struct list {
    const char *mesh_path, *field;
    const struct job_array *source;
    const struct file *file;
    struct buffer content;
    struct npy_array npy;
    size_t count, row_length; /* as in struct job_array */
};

static bool is_given(const struct list *list)
{
    return list->source->file || list->source->values;
}

static double value_at(const struct list *list, size_t index)
{
    const double *values = list->source->values;
    return values ? values[index] : npy_value(&list->npy, index);
}

static bool point_at(const struct list *list, struct error *err)
{
    error_set_path(err, "%s.%s", list->mesh_path, list->field);
    return false;
}

/* Completes an error about a whole list. */
static bool blame(const struct list *list, struct error *err)
{
    if (list->file) {
        err->code = ERROR_BAD_ASSET;
        error_prefix(err, "%s", list->file->name);
    }
    return point_at(list, err);
}

#define REFUSE(list, err, ...) (error_set(err, ERROR_INVALID_JOB, __VA_ARGS__), blame(list, err))

static bool refuse_value(const struct list *list, size_t index, const char *rule, struct error *err)
{
    size_t row = list->row_length;
    char *place =
        row ? memory_printf("[%zu][%zu]", index / row, index % row) : memory_printf("[%zu]", index);
    double value = value_at(list, index);
    if (list->file) {
        REFUSE(list, err, "%s is %.10g, but must be %s", place, value, rule);
    } else {
        error_set(err, ERROR_INVALID_JOB, "is %.10g, but must be %s", value, rule);
        error_set_path(err, "%s.%s%s", list->mesh_path, list->field, place);
    }
    free(place);
    return false;
}

static bool find_lists(struct list lists[LIST_COUNT], const struct job_mesh *source,
                       struct file_set *files, struct error *err)
{
    static const char *const fields[] = {"positions", "indices", "normals", "uvs", "colors"};
    const struct job_array *arrays[] = {&source->positions, &source->indices, &source->normals,
                                        &source->uvs, &source->colors};
    for (int i = 0; i < LIST_COUNT; i++)
        lists[i] = (struct list){.mesh_path = source->path,
                                 .field = fields[i],
                                 .source = arrays[i],
                                 .count = arrays[i]->count,
                                 .row_length = (size_t)arrays[i]->row_length};
    const struct list *wanted = NULL;
    for (struct list *list = lists; list < lists + LIST_COUNT; list++) {
        const char *name = list->source->file;
        enum file_lookup lookup = name ? files_find(files, name, &list->file, err) : FILE_FOUND;
        if (lookup == FILE_WANTED)
            wanted = wanted ? wanted : list;
        else if (lookup != FILE_FOUND)
            return point_at(list, err);
    }
    return !wanted || files_check_complete(files, NULL, err) || point_at(wanted, err);
}

bool mesh_key_from_job(struct content_key *key, const struct job_mesh *source,
                       struct file_set *files, struct error *err)
{
    struct list lists[LIST_COUNT];
    if (!find_lists(lists, source, files, err))
        return false;
    *key = content_key_of("inline mesh", sizeof "inline mesh");
    for (const struct list *list = lists; list < lists + LIST_COUNT; list++) {
        const size_t form[] = {is_given(list), list->file != NULL, list->row_length, source->mode,
                               source->smooth};
        *key = content_key_derive(*key, form, sizeof form);
        *key = list->file
                   ? content_key_derive(*key, &list->file->key, sizeof list->file->key)
                   : content_key_derive(*key, list->source->values, list->count * sizeof(double));
    }
    return true;
}

static bool read_list(struct list *list, struct error *err)
{
    if (!list->file)
        return true;
    if (!file_read(list->file, &list->content, err))
        return point_at(list, err);
    if (!npy_parse(&list->npy, buffer_view(&list->content), err))
        return blame(list, err);
    list->count = list->npy.count;
    list->row_length = list->npy.axes > 1 ? list->npy.shape[list->npy.axes - 1] : 0;
    return true;
}

/* What each of a job's modes is made of. */
static const struct primitive {
    enum topology topology;
    const char *name;
    size_t corners;
} primitives[] = {
    [MESH_TRIANGLES] = {TOPOLOGY_TRIANGLES, "triangle", 3},
    [MESH_LINES] = {TOPOLOGY_LINES, "line", 2},
    [MESH_POINTS] = {TOPOLOGY_POINTS, "point", 1},
};

static bool check_rows(const struct list *list, const char *item, size_t length,
                       const struct primitive *primitive, struct error *err)
{
    if (list->count == 0)
        return REFUSE(list, err, "is empty; a mesh needs at least one %s", primitive->name);
    if (list->row_length && list->row_length != length)
        return REFUSE(list, err, "has rows of %zu numbers; each %s needs %zu%s", list->row_length,
                      item, length,
                      list->row_length == 2 && item == primitive->name
                          ? ", unless \"mode\" is \"lines\""
                          : "");
    if (list->count % length)
        return REFUSE(list, err, "has %zu numbers; each %s needs %zu", list->count, item, length);
    return true;
}

static bool check_per_vertex(const struct list *list, size_t vertices, size_t least, size_t most,
                             struct error *err)
{
    size_t each = list->count / vertices, row = list->row_length;
    const char *alternative = most > least ? " or 4" : "";
    if (!is_given(list))
        return true;
    if (row && (row < least || row > most))
        return REFUSE(list, err, "has rows of %zu numbers; each vertex needs %zu%s", row, least,
                      alternative);
    if (row && list->count / row != vertices)
        return REFUSE(list, err, "has %zu rows, but there are %zu positions", list->count / row,
                      vertices);
    if (list->count % vertices || each < least || each > most)
        return REFUSE(list, err, "has %zu numbers; each of the %zu positions needs %zu%s",
                      list->count, vertices, least, alternative);
    return true;
}

static bool check_sizes(struct mesh *mesh, const struct job_mesh *source, const struct list *lists,
                        const struct limits *limits, struct error *err)
{
    const struct primitive *primitive = &primitives[source->mode];
    const struct list *positions = &lists[POSITIONS], *indices = &lists[INDICES];
    if (!check_rows(positions, "vertex", 3, primitive, err) ||
        (is_given(indices) &&
         !check_rows(indices, primitive->name, primitive->corners, primitive, err)))
        return false;
    size_t vertices = mesh->vertex_count = positions->count / 3;
    mesh->index_count = is_given(indices) ? indices->count : vertices;
    if (mesh->index_count % primitive->corners)
        return REFUSE(positions, err,
                      "has %zu vertices; without indices, each %s needs %zu of its own", vertices,
                      primitive->name, primitive->corners);
    if (!check_per_vertex(&lists[NORMALS], vertices, 3, 3, err) ||
        !check_per_vertex(&lists[UVS], vertices, 2, 2, err) ||
        !check_per_vertex(&lists[COLORS], vertices, 3, 4, err))
        return false;

    uint64_t bytes = 4 * ((uint64_t)positions->count + mesh->index_count +
                          (source->smooth ? positions->count : lists[NORMALS].count) +
                          lists[UVS].count + (is_given(&lists[COLORS]) ? 4 * vertices : 0));
    if (bytes <= limits->geometry_bytes && vertices <= UINT32_MAX)
        return true;
    error_set(err, ERROR_LIMIT,
              "the mesh needs %" PRIu64 " bytes; the limit geometry_bytes is %" PRIu64, bytes,
              limits->geometry_bytes);
    error_set_path(err, "%s", positions->mesh_path);
    return false;
}

static bool build_indices(struct mesh *mesh, const struct list *list, struct arena *arena,
                          struct error *err)
{
    uint32_t *indices = ARENA_NEW(arena, uint32_t, mesh->index_count);
    mesh->indices = indices;
    for (size_t i = 0; i < mesh->index_count; i++) {
        double value = is_given(list) ? value_at(list, i) : (double)i;
        if (!(value >= 0 && value < (double)mesh->vertex_count && value == (uint32_t)value)) {
            char *rule = memory_printf("a whole number from 0 to %zu, the last position",
                                       mesh->vertex_count - 1);
            refuse_value(list, i, rule, err);
            free(rule);
            return false;
        }
        indices[i] = (uint32_t)value;
    }
    return true;
}

/* Leaves `*floats` alone if the list is not given. */
static bool build_floats(float **floats, const struct list *list, struct arena *arena,
                         struct error *err)
{
    if (!is_given(list))
        return true;
    *floats = ARENA_NEW(arena, float, list->count);
    for (size_t i = 0; i < list->count; i++) {
        double value = value_at(list, i);
        if (!(fabs(value) <= FLT_MAX))
            return refuse_value(list, i, "finite as a 32-bit float", err);
        (*floats)[i] = (float)value;
    }
    return true;
}

static void move_to_own_origin(struct mesh *mesh, const struct list *list, float *positions)
{
    mesh->origin = mesh_origin_for(mesh->bounds);
    if (vec3_length(mesh->origin) == 0)
        return;
    for (size_t i = 0; i < list->count; i += 3) {
        struct vec3 exact = vec3(value_at(list, i), value_at(list, i + 1), value_at(list, i + 2));
        vec3_store(vec3_sub(exact, mesh->origin), positions + i);
    }
    mesh->bounds = mesh_measure(mesh);
}

static bool build_colors(struct mesh *mesh, const struct list *list, struct arena *arena,
                         struct error *err)
{
    if (!is_given(list))
        return true;
    float *colors = ARENA_NEW(arena, float, 4 * mesh->vertex_count);
    mesh->attributes[ATTRIBUTE_COLOR] = colors;
    size_t components = list->count / mesh->vertex_count;
    bool srgb_bytes = list->file && list->npy.kind == 'u' && list->npy.item_bytes == 1;
    const float *decode = srgb_tables()->to_float;
    for (size_t i = 0; i < 4 * mesh->vertex_count; i++) {
        size_t component = i % 4, index = i / 4 * components + component;
        double value = component < components ? value_at(list, index) : 1;
        if (srgb_bytes && component < components)
            value = component < 3 ? decode[(int)value] : value / 255;
        if (!(fabs(value - 0.5) <= 0.501)) /* rounding in the user's arithmetic is let through */
            return refuse_value(list, index,
                                "from 0 to 1 (for sRGB bytes, give a .npy file of uint8)", err);
        colors[i] = (float)clamp(value, 0, 1);
    }
    return true;
}

/* Makes every normal a unit vector. One without a direction takes that of its largest triangle:
 * a sum could cancel out again. */
static void repair_normals(const struct mesh *mesh, float *normals)
{
    double *largest = NULL; /* above 0 where a normal is needed: the largest area so far */
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        struct vec3 normal = vec3_normalize(VEC3_OF(normals + 3 * i));
        if (vec3_dot(normal, normal) == 0) {
            largest = largest ? largest : memory_zeroed(mesh->vertex_count, sizeof *largest);
            largest[i] = DBL_MIN;
            normal = vec3(0, 1, 0);
        }
        vec3_store(normal, normals + 3 * i);
    }
    const float *positions = mesh->attributes[ATTRIBUTE_POSITION];
    bool mends = largest && mesh->topology == TOPOLOGY_TRIANGLES;
    for (size_t i = 0; mends && i < mesh->index_count; i++) {
        const uint32_t *triangle = mesh->indices + i / 3 * 3;
        struct vec3 corners[3];
        for (int c = 0; c < 3; c++)
            corners[c] = VEC3_OF(positions + (size_t)3 * triangle[c]);
        struct vec3 normal =
            vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
        size_t vertex = mesh->indices[i];
        if (largest[vertex] > 0 && vec3_length(normal) > largest[vertex]) {
            largest[vertex] = vec3_length(normal);
            vec3_store(vec3_normalize(normal), normals + 3 * vertex);
        }
    }
    free(largest);
}

static bool build(struct mesh *mesh, const struct job_mesh *source, struct list *lists,
                  const struct limits *limits, struct arena *arena, struct error *err)
{
    for (int i = 0; i < LIST_COUNT; i++)
        if (!read_list(&lists[i], err))
            return false;
    float *positions = NULL, *normals = NULL, *uvs = NULL;
    if (!check_sizes(mesh, source, lists, limits, err) ||
        !build_floats(&positions, &lists[POSITIONS], arena, err) ||
        !build_indices(mesh, &lists[INDICES], arena, err) ||
        !build_floats(&normals, &lists[NORMALS], arena, err) ||
        !build_floats(&uvs, &lists[UVS], arena, err) ||
        !build_colors(mesh, &lists[COLORS], arena, err))
        return false;
    mesh->attributes[ATTRIBUTE_POSITION] = positions;
    mesh->attributes[ATTRIBUTE_UV0] = uvs;
    mesh->bounds = mesh_measure(mesh);
    move_to_own_origin(mesh, &lists[POSITIONS], positions);
    if (source->smooth) {
        normals = ARENA_NEW(arena, float, 3 * mesh->vertex_count);
        mesh_smooth_normals(mesh, is_given(&lists[INDICES]), normals);
    }
    mesh->attributes[ATTRIBUTE_NORMAL] = normals;
    if (normals)
        repair_normals(mesh, normals);
    return true;
}

bool mesh_from_job(struct mesh *mesh, const struct job_mesh *source, struct file_set *files,
                   const struct limits *limits, struct arena *arena, struct error *err)
{
    *mesh = (struct mesh){.topology = primitives[source->mode].topology};
    struct list lists[LIST_COUNT];
    bool ok =
        find_lists(lists, source, files, err) && build(mesh, source, lists, limits, arena, err);
    for (int i = 0; i < LIST_COUNT; i++)
        buffer_release(&lists[i].content);
    return ok;
}
