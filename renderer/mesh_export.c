#include "renderer/mesh_export.h"

#include "base/memory.h"
#include "renderer/scene/id_list.h"

#include <inttypes.h>
#include <nettle/base64.h>
#include <stdlib.h>

/* Together, and in base64, these fit the longest reply that clients take. */
enum { MOST_MESH_BYTES = 160 << 20, MOST_TEXELS = 2048 * 2048 };

struct images {
    struct string_set names; /* on the device */
    const struct texture **textures;
};

static void add_bytes(cJSON *holder, const char *key, const void *data, size_t size)
{
    char *text = memory_zeroed(BASE64_ENCODE_RAW_LENGTH(size) + 1, 1);
    base64_encode_raw(text, size, data);
    cJSON_AddStringToObject(holder, key, text);
    free(text);
}

static void add_attribute(cJSON *piece, const char *key, const struct mesh *mesh,
                          enum attribute attribute)
{
    if (mesh->attributes[attribute])
        add_bytes(piece, key, mesh->attributes[attribute],
                  mesh->vertex_count * attribute_components(attribute) * sizeof(float));
}

static void add_texture(cJSON *piece, const struct draw *draw, struct images *images)
{
    const struct surface *surface = draw->surface;
    const struct texture *texture = surface->textures[MAP_COLOR];
    const struct material_map *map = &surface->material.maps[MAP_COLOR];
    enum attribute uvs = map->uv_set ? ATTRIBUTE_UV1 : ATTRIBUTE_UV0;
    if (!texture || !draw->geometry->mesh->attributes[uvs])
        return;
    char *name = memory_printf("%" PRIu32, texture->name);
    size_t place = string_set_add(&images->names, name);
    free(name);
    images->textures[place] = texture;
    cJSON_AddNumberToObject(piece, "image", (double)place);
    add_attribute(piece, "uvs", draw->geometry->mesh, uvs);
    cJSON *rows = cJSON_AddArrayToObject(piece, "uv_matrix");
    for (int i = 0; i < 2; i++) {
        const float *row = map->transform[i], *scale = surface->uv_scale;
        const float scaled[] = {row[0] * scale[0], row[1] * scale[1], row[2]};
        cJSON_AddItemToArray(rows, cJSON_CreateFloatArray(scaled, 3));
    }
}

static cJSON *piece_of(const struct draw *draw, const struct mat4 *to_own, struct images *images)
{
    const struct mesh *mesh = draw->geometry->mesh;
    cJSON *piece = cJSON_CreateObject(), *rows = cJSON_AddArrayToObject(piece, "matrix");
    for (int row = 0; row < 4; row++)
        cJSON_AddItemToArray(rows, cJSON_CreateDoubleArray(to_own->m[row], 4));
    cJSON_AddItemToObject(piece, "color", cJSON_CreateFloatArray(draw->surface->material.color, 4));
    add_attribute(piece, "positions", mesh, ATTRIBUTE_POSITION);
    add_attribute(piece, "normals", mesh, ATTRIBUTE_NORMAL);
    add_attribute(piece, "colors", mesh, ATTRIBUTE_COLOR);
    if (mesh->topology == TOPOLOGY_TRIANGLES)
        add_bytes(piece, "triangles", mesh->indices, mesh->index_count * sizeof *mesh->indices);
    add_texture(piece, draw, images);
    return piece;
}

/* Its largest mipmap of at most so many texels. */
static cJSON *image_of(const struct texture *texture, size_t most_texels)
{
    struct image image = {texture->width, texture->height, IMAGE_SRGB_ALPHA8, NULL};
    int level = 0;
    for (; (size_t)image.width * image.height > most_texels + 1; level++) {
        image.width = image.width > 1 ? image.width / 2 : 1;
        image.height = image.height > 1 ? image.height / 2 : 1;
    }
    size_t size = (size_t)image.width * image.height * image_pixel_bytes(image.format);
    image.pixels = memory_zeroed(size, 1);
    texture->uploader->read(texture->name, level, &image);
    cJSON *item = cJSON_CreateObject();
    cJSON_AddNumberToObject(item, "width", image.width);
    cJSON_AddNumberToObject(item, "height", image.height);
    add_bytes(item, "pixels", image.pixels, size);
    image_release(&image);
    return item;
}

static bool check_size(const struct scene *scene, const struct id_entry *entry, struct error *err)
{
    enum { MOST_VERTEX_BYTES = 12 * sizeof(float), PIECE_BYTES = 1024 };
    size_t bytes = 0;
    for (size_t i = 0; i < entry->draw_count; i++) {
        const struct mesh *mesh = scene->draws[entry->draws[i]].geometry->mesh;
        bytes += PIECE_BYTES + mesh->vertex_count * MOST_VERTEX_BYTES +
                 mesh->index_count * sizeof *mesh->indices;
    }
    return bytes <= MOST_MESH_BYTES ||
           FAIL(err, ERROR_LIMIT, "the mesh of id %d takes %zu MiB, and at most %d can be sent",
                entry->id, bytes >> 20, MOST_MESH_BYTES >> 20);
}

static cJSON *export_entry(const struct scene *scene, const struct id_entry *entry)
{
    struct images images = {.textures = memory_zeroed(entry->draw_count, sizeof(struct texture *))};
    cJSON *answer = cJSON_CreateObject(), *pieces = cJSON_AddArrayToObject(answer, "pieces");
    for (size_t i = 0; i < entry->draw_count; i++) {
        const struct draw *draw = &scene->draws[entry->draws[i]];
        struct mat4 to_own;
        if (!draw->surface->is_edge && id_draw_to_own(scene, entry, draw, &to_own))
            cJSON_AddItemToArray(pieces, piece_of(draw, &to_own, &images));
    }
    cJSON *list = cJSON_AddArrayToObject(answer, "images");
    for (size_t i = 0; i < images.names.count; i++)
        cJSON_AddItemToArray(list, image_of(images.textures[i], MOST_TEXELS / images.names.count));
    string_set_release(&images.names);
    free(images.textures);
    return answer;
}

cJSON *mesh_export(struct sequence_state *sequence, size_t index, uint64_t id, struct error *err)
{
    const struct shot *shot = sequence_shot(sequence, 0, index, 0, err);
    if (!shot)
        return NULL;
    struct arena arena = {0};
    struct id_list ids = id_list_of(&shot->scene, shot->setting.objects, &arena);
    const struct id_entry *entry = NULL;
    for (size_t i = 0; i < ids.count; i++)
        if (ids.entries[i].id == id)
            entry = &ids.entries[i];
    if (!entry)
        error_set(err, ERROR_BAD_REQUEST, "\"of\" is %" PRIu64 ", and nothing has that id", id);
    cJSON *answer =
        entry && check_size(&shot->scene, entry, err) ? export_entry(&shot->scene, entry) : NULL;
    arena_release(&arena);
    return answer;
}
