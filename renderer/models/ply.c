/* From a PLY file's elements to a mesh. */
#include "renderer/models/ply.h"

#include "protocol/memory.h"
#include "renderer/base/srgb.h"
#include "renderer/models/formats.h"
#include "renderer/models/geometry.h"
#include "renderer/models/polygon.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum role {
    ROLE_OTHER,
    ROLE_POSITION,
    ROLE_NORMAL = ROLE_POSITION + 3,
    ROLE_COLOR = ROLE_NORMAL + 3,
    ROLE_UV = ROLE_COLOR + 3,
    ROLE_EDGE = ROLE_UV + 2,
    ROLE_INDICES = ROLE_EDGE + 2,
    ROLE_CORNER_UVS,
    ROLE_COUNT
};

static const char *const role_names[ROLE_COUNT][3] = {
    [ROLE_POSITION] = {"x"},
    {"y"},
    {"z"},
    [ROLE_NORMAL] = {"nx", "normal_x"},
    {"ny", "normal_y"},
    {"nz", "normal_z"},
    [ROLE_COLOR] = {"red", "r", "diffuse_red"},
    {"green", "g", "diffuse_green"},
    {"blue", "b", "diffuse_blue"},
    [ROLE_UV] = {"s", "u", "texture_u"},
    {"t", "v", "texture_v"},
    [ROLE_EDGE] = {"vertex1"},
    {"vertex2"},
    [ROLE_INDICES] = {"vertex_indices", "vertex_index"},
    [ROLE_CORNER_UVS] = {"texcoord"},
};

struct reader {
    struct ply_file file;
    struct loader *loader;

    /* The row that was read last, by role. */
    double values[ROLE_COUNT];
    struct buffer lists[2]; /* of doubles: ROLE_INDICES, ROLE_CORNER_UVS */
    enum ply_type types[ROLE_COUNT];

    size_t vertex_count;
    struct vec3 origin;
    float *positions, *normals, *colors, *uvs;

    enum topology topology;
    struct buffer indices;                   /* of uint32_t */
    struct buffer corner_colors, corner_uvs; /* of floats, for each index, if faces have them */
    struct buffer polygon, triangles;        /* of uint32_t: the face at hand */
};

static void assign_roles(struct reader *reader, const struct ply_element *element)
{
    memset(reader->types, 0, sizeof reader->types);
    for (struct ply_property *property = element->properties; property; property = property->next)
        for (int role = 0; role < ROLE_COUNT; role++)
            for (int i = 0; i < 3 && role_names[role][i]; i++)
                if (strcasecmp(property->name, role_names[role][i]) == 0 &&
                    (role >= ROLE_INDICES) == (property->length_type != PLY_NONE)) {
                    property->role = role;
                    reader->types[role] = property->type;
                }
}

static bool has(const struct reader *reader, enum role first, int count)
{
    for (int i = 0; i < count; i++)
        if (!reader->types[first + i])
            return false;
    return true;
}

static bool read_row(struct reader *reader)
{
    struct ply_file *file = &reader->file;
    for (const struct ply_property *p = file->element->properties; p; p = p->next) {
        if (!p->length_type) {
            reader->values[p->role] = ply_number(file, p->type);
            continue;
        }
        size_t length = ply_list_length(file, p);
        double *items = NULL;
        if (p->role != ROLE_OTHER) {
            struct buffer *list = &reader->lists[p->role - ROLE_INDICES];
            size_t bytes = length * sizeof *items;
            if (bytes > list->capacity && !loader_charge_scratch(reader->loader, "", (double)bytes))
                return false;
            list->size = 0;
            items = bytes ? (double *)buffer_extend(list, bytes) : NULL;
        }
        for (size_t i = 0; i < length && !reader->loader->failed; i++) {
            double item = ply_number(file, p->type);
            if (items)
                items[i] = item;
        }
    }
    return !reader->loader->failed;
}

/* Whole numbers span their type, except that wide ones hold bytes too. Floats run to 1. */
static void row_color(const struct reader *reader, float color[3])
{
    for (int i = 0; i < 3; i++) {
        enum ply_type type = reader->types[ROLE_COLOR + i];
        double value = reader->values[ROLE_COLOR + i];
        if (type == PLY_UINT16 || (type >= PLY_FLOAT && value < 2))
            color[i] = (float)srgb_decode(clamp(type == PLY_UINT16 ? value / 65535 : value, 0, 1));
        else
            color[i] = srgb_tables()->to_float[(int)clamp(value, 0, 255)];
    }
}

static float *vertex_array(struct reader *reader, enum role role, int components)
{
    size_t count = reader->file.element->count * components;
    if (!has(reader, role, components) ||
        !loader_charge_kept(reader->loader, "", (double)(count * sizeof(float))))
        return NULL;
    return ARENA_NEW(&reader->loader->scratch, float, count);
}

static bool begin_vertices(struct reader *reader)
{
    if (!has(reader, ROLE_POSITION, 3))
        return LOADER_FAIL(reader->loader, ERROR_BAD_ASSET, "", "its vertices lack x, y or z");
    for (const struct ply_property *p = reader->file.element->properties; p; p = p->next)
        if (strcmp(p->name, "f_dc_0") == 0)
            LOADER_WARN(reader->loader, "Gaussian splats are drawn as plain points");
    reader->positions = vertex_array(reader, ROLE_POSITION, 3);
    reader->normals = vertex_array(reader, ROLE_NORMAL, 3);
    reader->colors = vertex_array(reader, ROLE_COLOR, 3);
    reader->uvs = vertex_array(reader, ROLE_UV, 2);
    return !reader->loader->failed;
}

static bool add_vertex(struct reader *reader)
{
    size_t i = reader->vertex_count++;
    struct vec3 position = VEC3_OF(reader->values + ROLE_POSITION);
    if (i == 0 && isfinite(vec3_length(position)))
        reader->origin = mesh_origin_for((struct box){position, position});
    vec3_store(vec3_sub(position, reader->origin), reader->positions + 3 * i);
    if (reader->normals)
        vec3_store(VEC3_OF(reader->values + ROLE_NORMAL), reader->normals + 3 * i);
    if (reader->colors)
        row_color(reader, reader->colors + 3 * i);
    if (reader->uvs) {
        reader->uvs[2 * i] = (float)reader->values[ROLE_UV];
        reader->uvs[2 * i + 1] = (float)(1 - reader->values[ROLE_UV + 1]);
    }
    return true;
}

/* Leaves them in reader->polygon. */
static const uint32_t *check_indices(struct reader *reader, const double *numbers, size_t count)
{
    reader->polygon.size = 0;
    uint32_t *indices = (uint32_t *)buffer_extend(&reader->polygon, count * sizeof *indices);
    for (size_t i = 0; i < count; i++) {
        if (!(numbers[i] >= 0 && numbers[i] < (double)reader->vertex_count)) {
            (void)PLY_FAIL(&reader->file, "index %.0f is out of range: there are %zu vertices",
                           numbers[i], reader->vertex_count);
            return NULL;
        }
        indices[i] = (uint32_t)numbers[i];
    }
    return indices;
}

static void add_corner_data(struct reader *reader, const uint32_t *corners, size_t length,
                            size_t polygon_size)
{
    if (has(reader, ROLE_COLOR, 3)) {
        float color[3];
        row_color(reader, color);
        for (size_t i = 0; i < length; i++)
            buffer_append(&reader->corner_colors, color, sizeof color);
    }
    const double *uvs = (const double *)reader->lists[1].data;
    bool complete = reader->lists[1].size == 2 * polygon_size * sizeof *uvs;
    for (size_t i = 0; has(reader, ROLE_CORNER_UVS, 1) && i < length; i++) {
        const double *given = complete ? uvs + 2 * (size_t)corners[i] : (const double[]){0, 0};
        const float uv[2] = {(float)given[0], (float)(1 - given[1])};
        buffer_append(&reader->corner_uvs, uv, sizeof uv);
    }
}

static bool add_face(struct reader *reader)
{
    size_t count = reader->lists[0].size / sizeof(double);
    if (count < 3) {
        LOADER_WARN(reader->loader, "faces with fewer than three corners were left out");
        return true;
    }
    size_t length = 3 * (count - 2);
    bool own_corners = has(reader, ROLE_COLOR, 3) || has(reader, ROLE_CORNER_UVS, 1);
    const uint32_t *indices = check_indices(reader, (const double *)reader->lists[0].data, count);
    if (!indices || !loader_charge_kept(reader->loader, "",
                                        (double)(length * sizeof(float) * (own_corners ? 13 : 1))))
        return false;
    reader->triangles.size = 0;
    uint32_t *corners = (uint32_t *)buffer_extend(&reader->triangles, length * sizeof *corners);
    if (!polygon_triangulate(reader->positions, indices, count, corners))
        LOADER_WARN(reader->loader,
                    "faces that cross themselves, or are concave and very long, may be drawn too "
                    "large");
    uint32_t *list = (uint32_t *)buffer_extend(&reader->indices, length * sizeof *list);
    for (size_t i = 0; i < length; i++)
        list[i] = indices[corners[i]];
    if (own_corners)
        add_corner_data(reader, corners, length, count);
    return true;
}

/* Strips, each ended by -1. */
static bool add_strips(struct reader *reader)
{
    const double *numbers = (const double *)reader->lists[0].data;
    size_t count = reader->lists[0].size / sizeof *numbers;
    if (!loader_charge_kept(reader->loader, "", (double)(3 * count * sizeof(uint32_t))))
        return false;
    for (size_t i = 0, run = 0; i < count; i++) {
        run = numbers[i] == -1 ? 0 : run + 1;
        if (run < 3)
            continue;
        const double triangle[] = {numbers[i - 1 - run % 2], numbers[i - 2 + run % 2], numbers[i]};
        if (!check_indices(reader, triangle, 3))
            return false;
        buffer_append(&reader->indices, reader->polygon.data, reader->polygon.size);
    }
    return true;
}

static bool add_edge(struct reader *reader)
{
    if (!check_indices(reader, reader->values + ROLE_EDGE, 2) ||
        !loader_charge_kept(reader->loader, "", 2 * sizeof(uint32_t)))
        return false;
    buffer_append(&reader->indices, reader->polygon.data, reader->polygon.size);
    return true;
}

typedef bool row_function(struct reader *reader);

/* What takes the element's rows; NULL if they are skipped. */
static row_function *begin_element(struct reader *reader, const struct ply_element *element)
{
    assign_roles(reader, element);
    bool faces = strcmp(element->name, "face") == 0;
    if (strcmp(element->name, "vertex") == 0 && !reader->positions)
        return begin_vertices(reader) ? add_vertex : NULL;
    if (!reader->indices.size && (faces || strcmp(element->name, "tristrips") == 0)) {
        if (!has(reader, ROLE_INDICES, 1))
            loader_set_error(reader->loader, ERROR_BAD_ASSET, "", "its faces lack vertex_indices");
        reader->topology = TOPOLOGY_TRIANGLES;
        return faces ? add_face : add_strips;
    }
    if (!reader->indices.size && strcmp(element->name, "edge") == 0 && has(reader, ROLE_EDGE, 2)) {
        reader->topology = TOPOLOGY_LINES;
        return add_edge;
    }
    LOADER_WARN(reader->loader, "the element \"%s\" was left out", element->name);
    return NULL;
}

static bool read_elements(struct reader *reader)
{
    struct ply_file *file = &reader->file;
    for (file->element = file->elements; file->element; file->element = file->element->next) {
        if (!file->element->count || !file->element->properties)
            continue;
        row_function *take = begin_element(reader, file->element);
        for (file->row = 0; file->row < file->element->count; file->row++)
            if (!read_row(reader) || (take && !take(reader)))
                return false;
    }
    while (file->at < file->end && (isspace(*file->at) || !*file->at))
        file->at++;
    if (file->at < file->end)
        LOADER_WARN(reader->loader,
                    "it holds more than its header declares; the rest was left out");
    return true;
}

/* Depth sensors write NaN where they saw nothing. */
static void list_points(struct reader *reader)
{
    reader->topology = TOPOLOGY_POINTS;
    for (uint32_t i = 0; i < reader->vertex_count; i++)
        if (isfinite(vec3_length(VEC3_OF(reader->positions + 3 * (size_t)i))))
            buffer_append(&reader->indices, &i, sizeof i);
        else
            LOADER_WARN(reader->loader, "points that are not finite were left out");
}

/* Gives each corner a vertex of its own, to carry its face's colour and UVs. */
static void separate_corners(struct reader *reader, struct geometry *geometry)
{
    size_t count = geometry->index_count;
    for (int a = 0; a < ATTRIBUTE_COUNT; a++) {
        struct stream *stream = &geometry->attributes[a];
        if (!stream->data)
            continue;
        uint8_t *copy = arena_alloc(&reader->loader->scratch, count, stream->stride);
        for (size_t i = 0; i < count; i++)
            memcpy(copy + i * stream->stride, stream->data + geometry->indices[i] * stream->stride,
                   stream->stride);
        stream->data = copy;
    }
    if (reader->corner_colors.size && !reader->colors)
        geometry->attributes[ATTRIBUTE_COLOR] = stream_of((float *)reader->corner_colors.data, 3);
    if (reader->corner_uvs.size)
        geometry->attributes[ATTRIBUTE_UV0] = stream_of((float *)reader->corner_uvs.data, 2);
    for (size_t i = 0; i < count; i++)
        geometry->indices[i] = i;
    geometry->vertex_count = count;
    geometry->weld = true;
}

static const struct material *make_material(struct reader *reader, struct geometry *geometry)
{
    struct arena *arena = reader->loader->arena;
    bool textured = reader->file.texture && geometry->attributes[ATTRIBUTE_UV0].data;
    struct material *material = ARENA_NEW(arena, struct material, 1);
    *material = material_plain(textured || geometry->attributes[ATTRIBUTE_COLOR].data);
    if (textured && reader->file.texture_count > 1) {
        LOADER_WARN(reader->loader, "its %zu textures were left out: only one is supported",
                    reader->file.texture_count);
    } else if (textured) {
        struct model_image *image = ARENA_NEW(arena, struct model_image, 1);
        image->label = image->reference = arena_strdup(arena, reader->file.texture);
        material->maps[MAP_COLOR].image = image;
        /* A scan's vertex colours repeat its texture. */
        geometry->attributes[ATTRIBUTE_COLOR] = (struct stream){0};
    }
    return material;
}

static bool build_mesh(struct reader *reader, struct mesh *mesh, struct primitive *primitive)
{
    struct geometry geometry = {
        .place = "",
        .topology = reader->topology,
        .vertex_count = reader->vertex_count,
        .index_count = reader->indices.size / sizeof(uint32_t),
        .indices = memcpy(arena_alloc(reader->loader->arena, reader->indices.size, 1),
                          reader->indices.data, reader->indices.size),
        .attributes = {[ATTRIBUTE_POSITION] = stream_of(reader->positions, 3),
                       [ATTRIBUTE_NORMAL] = stream_of(reader->normals, 3),
                       [ATTRIBUTE_UV0] = stream_of(reader->uvs, 2),
                       [ATTRIBUTE_COLOR] = stream_of(reader->colors, 3)},
        .reorder = true,
    };
    if (reader->corner_colors.size || reader->corner_uvs.size)
        separate_corners(reader, &geometry);
    primitive->material = make_material(reader, &geometry);
    return geometry_build(reader->loader, &geometry, mesh, primitive);
}

static bool build_model(struct reader *reader)
{
    struct model_data *data = reader->loader->data;
    if (!loader_charge_draws(reader->loader, "", 1, (double)reader->vertex_count))
        return false;
    if (!reader->indices.size)
        list_points(reader);
    if (!reader->indices.size)
        return true;
    static const struct model_node root = {.name = "", .parent = -1};
    struct mesh *mesh = ARENA_NEW(&data->arena, struct mesh, 1);
    struct primitive *primitive = ARENA_NEW(&data->arena, struct primitive, 1);
    struct node *node = ARENA_NEW(&data->arena, struct node, 1);
    *node = (struct node){.transform = transform_identity, .mesh_count = 1};
    memcpy(node->transform.translation, &reader->origin, sizeof node->transform.translation);
    data->model.meshes = mesh;
    data->model.nodes = &root;
    data->primitives = primitive;
    data->nodes = node;
    data->model.mesh_count = data->model.node_count = data->all_node_count = 1;
    return build_mesh(reader, mesh, primitive);
}

bool ply_read(struct loader *loader, struct bytes content)
{
    struct reader reader = {.loader = loader};
    bool ok =
        ply_open(&reader.file, loader, content) && read_elements(&reader) && build_model(&reader);
    struct buffer *const buffers[] = {
        &reader.lists[0],   &reader.lists[1], &reader.indices,   &reader.corner_colors,
        &reader.corner_uvs, &reader.polygon,  &reader.triangles,
    };
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_release(buffers[i]);
    return ok;
}
