/* The glTF 2.0 reader, and what its files share. Only what the shown scene uses is read, each
 * thing once. After a failure, a function returns its fallback, NULL or false. */
#pragma once

#include "base/json.h"
#include "renderer/assets/models/geometry.h"

bool gltf_read(struct loader *loader, struct bytes content);

/* A JSON object and where it is, such as "meshes[0].primitives[2]". An absent one has no `json`
 * and reads like an empty one. */
struct item {
    const cJSON *json;
    char place[120];
};

/* An array of objects that others refer to by number. */
struct list {
    char place[120];
    size_t count;
    const cJSON **items;
    void **results; /* what each was read into, or NULL until then */
};

struct gltf {
    struct loader *loader;
    struct item root;
    struct bytes binary_chunk;
    struct list accessors, animations, buffers, views, cameras, images, lights, materials, meshes,
        nodes, samplers, scenes, skins, textures, variants;

    struct buffer *buffer_files; /* at most one for each buffer */
    size_t buffer_file_count;
    double image_bytes;
    struct gltf_material *default_material;
    size_t primitive_count;
    struct node *node_data;
    size_t *node_places; /* the model's number for each of the file's nodes */
};

#define GLTF_FAIL(gltf, item, ...) \
    LOADER_FAIL((gltf)->loader, ERROR_BAD_ASSET, (item)->place, __VA_ARGS__)

static inline bool gltf_ok(const struct gltf *gltf)
{
    return !gltf->loader->failed;
}

/* gltf_json.c: fields. One that is absent or null gives the fallback; a wrong one fails. */

enum { GLTF_NONE = -1 };

const cJSON *gltf_field(const struct item *item, const char *key);
bool gltf_require(struct gltf *gltf, const struct item *item, const char *key);
struct item gltf_object(struct gltf *gltf, const struct item *item, const char *key);
struct item gltf_extension(struct gltf *gltf, const struct item *item, const char *name);
const cJSON *gltf_array(struct gltf *gltf, const struct item *item, const char *key);
struct list gltf_list(struct gltf *gltf, const struct item *item, const char *key);
struct item gltf_list_item(const struct list *list, size_t index);

bool gltf_bool(struct gltf *gltf, const struct item *item, const char *key);
const char *gltf_string(struct gltf *gltf, const struct item *item, const char *key,
                        const char *fallback);
/* A copy in the model's arena; "" if there is none. */
const char *gltf_name(struct gltf *gltf, const struct item *item);
/* The place of a string among `names`, which end with NULL. The fallback is 0. */
int gltf_choice(struct gltf *gltf, const struct item *item, const char *key,
                const char *const *names);
/* Numbers are finite, also as floats. */
double gltf_number(struct gltf *gltf, const struct item *item, const char *key, double fallback);
/* Exactly `count` numbers. Returns false and leaves `values` alone if the field is absent. */
bool gltf_numbers(struct gltf *gltf, const struct item *item, const char *key, double *values,
                  size_t count);
/* A whole number from 0 to 2^53. */
size_t gltf_size(struct gltf *gltf, const struct item *item, const char *key, size_t fallback);
/* A place in `list`, or GLTF_NONE. The second form takes an element of the array `key`. */
int gltf_index(struct gltf *gltf, const struct item *item, const char *key,
               const struct list *list);
int gltf_index_value(struct gltf *gltf, const struct item *item, const char *key,
                     const cJSON *value, const struct list *list);

/* gltf_buffers.c */

struct gltf_view {
    struct item item;
    size_t size, stride; /* the stride is 0 if the elements are packed */
    const uint8_t *data; /* use gltf_view_data, which decompresses */
    struct bytes kept;   /* a copy in the model, if it is an image */
};

bool gltf_load_buffers(struct gltf *gltf);
bool gltf_is_data_uri(const char *uri);
/* Returns what is wrong with it, or NULL. */
const char *gltf_decode_data_uri(struct gltf *gltf, const char *uri, struct arena *arena,
                                 struct bytes *content);
/* A URI with its percent-escapes decoded. */
const char *gltf_reference(const char *uri, struct arena *arena);
/* The view that `item`'s bufferView names, or NULL if it has none. */
struct gltf_view *gltf_view(struct gltf *gltf, const struct item *item);
const uint8_t *gltf_view_data(struct gltf *gltf, struct gltf_view *view);
/* The bytes that `item`'s buffer, byteOffset and byteLength name. */
bool gltf_buffer_range(struct gltf *gltf, const struct item *item, struct bytes *range);

/* gltf_meshopt.c: decodes a view that has EXT_meshopt_compression, into the scratch arena. */
const uint8_t *gltf_meshopt_decode(struct gltf *gltf, const struct gltf_view *view,
                                   const struct item *extension);

/* gltf_accessors.c */

/* A set of the types that an accessor may have, by their number of components. */
enum { SCALAR = 1 << 1, VEC2 = 1 << 2, VEC3 = 1 << 3, VEC4 = 1 << 4, MAT4 = 1 << 16 };

/* Checked against its view, but not yet read. */
struct accessor {
    struct item item;
    size_t count, offset, stride;
    int components, component_type;
    bool normalized, sorted;
    struct gltf_view *view;
    struct stream decoded;
    const float *kept;
};

/* The accessor that `key` names, or NULL if there is none. */
struct accessor *gltf_accessor(struct gltf *gltf, const struct item *item, const char *key,
                               int types);
/* Its values as floats, valid while loading. */
struct stream gltf_accessor_stream(struct gltf *gltf, struct accessor *accessor);
/* The same, packed and finite, in the model's arena. */
const float *gltf_accessor_keep(struct gltf *gltf, struct accessor *accessor);
/* Writes its `count` values over zeros. */
bool gltf_accessor_indices(struct gltf *gltf, const struct accessor *accessor, uint32_t *indices);

/* gltf_materials.c */

struct gltf_material {
    struct material material;
    int uv_sources[2]; /* the n of the TEXCOORD_n that its maps need in each set, or GLTF_NONE */
};

/* The material that `item` names, or the default one. Never NULL. */
const struct gltf_material *gltf_material(struct gltf *gltf, const struct item *item);

/* gltf_meshes.c: every mesh is measured before any is decoded, so that limits refuse at once. */

struct gltf_mesh {
    size_t first, count; /* of the model's meshes */
    double vertices, deformed_bytes;
    size_t target_count;
    const double *weights;
    struct gltf_primitive *primitives;
};

const struct gltf_mesh *gltf_measure_mesh(struct gltf *gltf, int index);
bool gltf_build_meshes(struct gltf *gltf);

/* gltf_nodes.c: reads the tree and measures its meshes. */
bool gltf_read_nodes(struct gltf *gltf);

/* gltf_attachments.c: what a node's fields name, in the model's arena, or NULL. */
const struct model_camera *gltf_node_camera(struct gltf *gltf, const struct item *node);
const struct job_light *gltf_node_light(struct gltf *gltf, const struct item *node);

/* gltf_animation.c: both need the nodes, and skins need the built meshes. */
bool gltf_read_skins(struct gltf *gltf);
bool gltf_read_animations(struct gltf *gltf);
