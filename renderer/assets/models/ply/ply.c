/* From a PLY file's elements to a mesh. */
#include "renderer/assets/models/ply/ply.h"

#include "base/memory.h"
#include "base/srgb.h"
#include "renderer/assets/models/content.h"
#include "renderer/assets/models/geometry.h"
#include "renderer/assets/models/ply/ply_file.h"
#include "renderer/assets/models/polygon.h"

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
    ROLE_TEXTURE = ROLE_EDGE + 2,
    ROLE_INDICES,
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
    [ROLE_TEXTURE] = {"texnumber", "texture_number", "texture_index"},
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
    bool has_origin;
    float *positions, *normals, *colors, *uvs;

    enum topology topology;
    struct buffer indices;                   /* of uint32_t */
    struct buffer corner_colors, corner_uvs; /* of floats, for each index, if faces have them */
    struct buffer face_textures;      /* of uint32_t, for each triangle, if faces choose one */
    struct buffer polygon, triangles; /* of uint32_t: the face at hand */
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
    const uint8_t *start = file->at;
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
    return !reader->loader->failed && ply_end_row(file, start);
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
    if (!reader->has_origin && isfinite(vec3_length(position))) {
        reader->origin = mesh_origin_for((struct box){position, position});
        reader->has_origin = true;
    }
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

static size_t texture_count(const struct reader *reader)
{
    return reader->file.textures.size / sizeof(const char *);
}

/* A face without a texture, which MeshLab gives -1, gets the number after the last. */
static void add_face_texture(struct reader *reader, size_t triangles)
{
    double given = reader->values[ROLE_TEXTURE], count = (double)texture_count(reader);
    if (given >= count)
        LOADER_WARN(reader->loader, "faces whose texnumber has no TextureFile are drawn without");
    uint32_t number = (uint32_t)(given >= 0 && given < count ? given : count);
    for (size_t i = 0; i < triangles; i++)
        buffer_append(&reader->face_textures, &number, sizeof number);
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
    if (has(reader, ROLE_TEXTURE, 1) && texture_count(reader))
        add_face_texture(reader, count - 2);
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

/* The triangles that share a texture, or else everything. */
struct part {
    size_t texture, index_count;
    uint32_t *triangles; /* NULL: all, in order */
};

/* Where the part's index `i` is among all of them. */
static size_t corner_of(const struct part *part, size_t i)
{
    return part->triangles ? 3 * (size_t)part->triangles[i / 3] + i % 3 : i;
}

/* Gives each corner a vertex of its own, to carry its face's colour and UVs. */
static void separate_corners(const struct reader *reader, const struct part *part,
                             struct geometry *geometry, struct arena *temporary)
{
    struct stream of_corners[ATTRIBUTE_COUNT] = {
        [ATTRIBUTE_UV0] = stream_of((float *)reader->corner_uvs.data, 2),
        [ATTRIBUTE_COLOR] =
            stream_of(reader->colors ? NULL : (float *)reader->corner_colors.data, 3),
    };
    size_t count = geometry->index_count;
    for (int a = 0; a < ATTRIBUTE_COUNT; a++) {
        bool own = of_corners[a].data;
        struct stream source = own ? of_corners[a] : geometry->attributes[a];
        geometry->attributes[a] = source;
        if (!source.data || (own && !part->triangles))
            continue;
        uint8_t *copy = arena_alloc(temporary, count, source.stride);
        for (size_t i = 0; i < count; i++)
            memcpy(copy + i * source.stride,
                   source.data + (own ? corner_of(part, i) : geometry->indices[i]) * source.stride,
                   source.stride);
        geometry->attributes[a].data = copy;
    }
    for (size_t i = 0; i < count; i++)
        geometry->indices[i] = i;
    geometry->vertex_count = count;
    geometry->weld = true;
}

static const struct material *make_material(struct reader *reader, size_t texture,
                                            struct geometry *geometry)
{
    struct arena *arena = reader->loader->arena;
    bool textured = texture < texture_count(reader) && geometry->attributes[ATTRIBUTE_UV0].data;
    struct material *material = ARENA_NEW(arena, struct material, 1);
    *material = material_plain(textured || geometry->attributes[ATTRIBUTE_COLOR].data);
    if (textured) {
        const char *const *names = (const char *const *)reader->file.textures.data;
        struct model_image *image = ARENA_NEW(arena, struct model_image, 1);
        image->label = image->reference = arena_strdup(arena, names[texture]);
        material->maps[MAP_COLOR].image = image;
        /* A scan's vertex colours repeat its texture. */
        geometry->attributes[ATTRIBUTE_COLOR] = (struct stream){0};
    }
    return material;
}

static bool build_mesh(struct reader *reader, const struct part *part, struct mesh *mesh,
                       struct primitive *primitive)
{
    struct geometry geometry = {
        .place = "",
        .topology = reader->topology,
        .vertex_count = reader->vertex_count,
        .index_count = part->index_count,
        .indices = ARENA_NEW(reader->loader->arena, uint32_t, part->index_count),
        .attributes = {[ATTRIBUTE_POSITION] = stream_of(reader->positions, 3),
                       [ATTRIBUTE_NORMAL] = stream_of(reader->normals, 3),
                       [ATTRIBUTE_UV0] = stream_of(reader->uvs, 2),
                       [ATTRIBUTE_COLOR] = stream_of(reader->colors, 3)},
        .reorder = true,
    };
    for (size_t i = 0; i < part->index_count; i++)
        geometry.indices[i] = ((const uint32_t *)reader->indices.data)[corner_of(part, i)];
    struct arena temporary = {0};
    if (reader->corner_colors.size || reader->corner_uvs.size)
        separate_corners(reader, part, &geometry, &temporary);
    primitive->material = make_material(reader, part->texture, &geometry);
    bool ok = geometry_build(reader->loader, &geometry, mesh, primitive);
    arena_release(&temporary);
    return ok;
}

/* One for each texture and one for none; some may be empty. */
static const struct part *sort_by_texture(struct reader *reader)
{
    struct arena *scratch = &reader->loader->scratch;
    struct part *parts = ARENA_NEW(scratch, struct part, texture_count(reader) + 1);
    const uint32_t *textures = (const uint32_t *)reader->face_textures.data;
    size_t triangles = reader->face_textures.size / sizeof *textures;
    if (!triangles) {
        parts[0].index_count = reader->indices.size / sizeof(uint32_t);
        return parts;
    }
    size_t *counts = ARENA_NEW(scratch, size_t, texture_count(reader) + 1);
    for (size_t i = 0; i < triangles; i++)
        counts[textures[i]]++;
    for (size_t i = 0; i <= texture_count(reader); i++)
        parts[i] = (struct part){i, 0, ARENA_NEW(scratch, uint32_t, counts[i])};
    for (size_t i = 0; i < triangles; i++) {
        struct part *part = &parts[textures[i]];
        part->triangles[part->index_count / 3] = i;
        part->index_count += 3;
    }
    return parts;
}

static bool build_model(struct reader *reader)
{
    struct model_data *data = reader->loader->data;
    if (!loader_charge_draws(reader->loader, "", 0, (double)reader->vertex_count))
        return false;
    if (!reader->indices.size)
        list_points(reader);
    if (!reader->indices.size)
        return true;
    const struct part *parts = sort_by_texture(reader);
    size_t most = texture_count(reader) + 1, count = 0;
    struct mesh *meshes = ARENA_NEW(&data->arena, struct mesh, most);
    struct primitive *primitives = ARENA_NEW(&data->arena, struct primitive, most);
    for (const struct part *part = parts; part < parts + most; part++) {
        if (!part->index_count)
            continue;
        if (!loader_charge_draws(reader->loader, "", 1, 0) ||
            !build_mesh(reader, part, &meshes[count], &primitives[count]))
            return false;
        count++;
    }
    static const struct model_node root = {.name = "", .parent = -1};
    struct node *node = ARENA_NEW(&data->arena, struct node, 1);
    *node = (struct node){.transform = transform_identity, .mesh_count = count};
    memcpy(node->transform.translation, &reader->origin, sizeof node->transform.translation);
    data->model.meshes = meshes;
    data->model.mesh_count = count;
    data->model.nodes = &root;
    data->primitives = primitives;
    data->nodes = node;
    data->model.node_count = data->all_node_count = 1;
    return true;
}

static bool read_terminated(struct loader *loader, struct bytes content)
{
    struct reader reader = {.loader = loader};
    bool ok =
        ply_open(&reader.file, loader, content) && read_elements(&reader) && build_model(&reader);
    struct buffer *const buffers[] = {
        &reader.lists[0],      &reader.lists[1],      &reader.indices,
        &reader.corner_colors, &reader.corner_uvs,    &reader.polygon,
        &reader.triangles,     &reader.face_textures, &reader.file.textures,
    };
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_release(buffers[i]);
    return ok;
}

static bool read_ply(struct loader *loader, struct buffer *content)
{
    buffer_append(content, "", 1);
    return read_terminated(loader, text_start((struct bytes){content->data, content->size - 1}));
}

static bool has_signature(struct bytes content)
{
    struct bytes text = text_start(content);
    return text.size > 3 && strncasecmp((const char *)text.data, "ply", 3) == 0 &&
           isspace(text.data[3]);
}

const struct model_format ply_format = {"a", "PLY", ".ply", .shows[SIGN_SIGNATURE] = has_signature,
                                        .read = read_ply};
