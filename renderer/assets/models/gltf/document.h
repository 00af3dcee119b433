/* What the files of the glTF reader share. Only what the shown scene uses is read, each thing
 * once. After a failure, a function returns its fallback, NULL or false. */
#pragma once

#include "base/json.h"
#include "renderer/assets/models/loader.h"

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
