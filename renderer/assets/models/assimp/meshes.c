#include "renderer/assets/models/assimp/meshes.h"

#include "base/srgb.h"
#include "renderer/assets/models/assimp/materials.h"
#include "renderer/assets/models/assimp/obj.h"
#include "renderer/assets/models/assimp/obj_colors.h"
#include "renderer/assets/models/assimp/origins.h"
#include "renderer/assets/models/geometry.h"

#include <string.h>

const char *import_copy_name(const char *name, struct arena *arena)
{
    if (!name)
        return "";
    char *copy = arena_strdup(arena, name);
    *strchrnul(copy, OBJ_GROUP_MARK) = '\0';
    text_make_valid(copy);
    return copy;
}

enum { MAX_BONES = UINT16_MAX };

static struct stream flip_uvs(const struct aiVector3D *source, size_t count, struct arena *arena)
{
    float *uvs = source ? ARENA_NEW(arena, float, 2 * count) : NULL;
    for (size_t i = 0; uvs && i < count; i++) {
        uvs[2 * i] = source[i].x;
        uvs[2 * i + 1] = 1 - source[i].y;
    }
    return stream_of(uvs, 2);
}

void import_begin_meshes(struct import *import)
{
    const struct aiScene *scene = import->scene;
    import->full_color = 1;
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        const struct aiColor4D *colors = scene->mMeshes[i]->mColors[0];
        for (size_t k = 0; colors && k < scene->mMeshes[i]->mNumVertices; k++)
            if (colors[k].r >= 2 || colors[k].g >= 2 || colors[k].b >= 2)
                import->full_color = 255;
    }
}

static bool has_colors(const struct aiMesh *source)
{
    for (size_t i = 0; source->mColors[0] && i < source->mNumVertices; i++)
        if (source->mColors[0][i].r != OBJ_NO_COLOR)
            return true;
    return false;
}

/* A vertex without a colour looks as it would if its mesh had none. */
static struct stream decode_colors(struct import *import, const struct aiMesh *source,
                                   const struct material *material, struct arena *arena)
{
    float plain = import_material(import, source, false)->color[0];
    float neutral = plain == material->color[0] ? 1 : plain;
    float *colors = ARENA_NEW(arena, float, 3 * (size_t)source->mNumVertices);
    for (size_t i = 0; i < source->mNumVertices; i++) {
        struct aiColor4D color = source->mColors[0][i];
        const float encoded[] = {color.r, color.g, color.b};
        for (int c = 0; c < 3; c++)
            colors[3 * i + c] =
                color.r == OBJ_NO_COLOR
                    ? neutral
                    : (float)srgb_decode(clamp(encoded[c] / import->full_color, 0, 1));
    }
    return stream_of(colors, 3);
}

/* The most bones that move one vertex. */
static size_t count_influences(const struct aiMesh *source, struct arena *arena)
{
    unsigned *counts = ARENA_NEW(arena, unsigned, source->mNumVertices);
    size_t most = 0;
    for (unsigned bone = 0; bone < source->mNumBones; bone++)
        for (unsigned i = 0; i < source->mBones[bone]->mNumWeights; i++) {
            struct aiVertexWeight weight = source->mBones[bone]->mWeights[i];
            if (weight.mVertexId < source->mNumVertices && weight.mWeight > 0 &&
                ++counts[weight.mVertexId] > most)
                most = counts[weight.mVertexId];
        }
    return most;
}

/* Joint 0 is the mesh's own node, which a vertex with no bone follows. */
static bool read_influences(struct import *import, const struct aiMesh *source,
                            struct geometry *geometry, struct arena *arena)
{
    size_t vertices = source->mNumVertices, sets = (count_influences(source, arena) + 3) / 4;
    size_t width = 4 * sets;
    if (source->mNumBones > MAX_BONES)
        return LOADER_FAIL(import->loader, ERROR_LIMIT, geometry->place, "has more than %d bones",
                           MAX_BONES);
    if (!loader_charge_kept(import->loader, geometry->place,
                            (double)(2 * vertices * width * sizeof(float))))
        return false;
    float *joints = arena_alloc(arena, vertices * width, sizeof(float));
    float *weights = arena_alloc(arena, vertices * width, sizeof(float));
    unsigned *counts = ARENA_NEW(arena, unsigned, vertices);
    for (unsigned bone = 0; bone < source->mNumBones; bone++)
        for (unsigned i = 0; i < source->mBones[bone]->mNumWeights; i++) {
            struct aiVertexWeight weight = source->mBones[bone]->mWeights[i];
            if (weight.mVertexId >= vertices || !(weight.mWeight > 0))
                continue;
            size_t at = weight.mVertexId * width + counts[weight.mVertexId]++;
            joints[at] = (float)(bone + 1);
            weights[at] = weight.mWeight;
        }
    struct influence_streams *streams = ARENA_NEW(arena, struct influence_streams, sets);
    for (size_t set = 0; set < sets; set++) {
        streams[set].joints = stream_of(joints + 4 * set, 4);
        streams[set].weights = stream_of(weights + 4 * set, 4);
        streams[set].joints.stride = streams[set].weights.stride = width * sizeof(float);
    }
    geometry->influences = streams;
    geometry->influence_count = sets;
    return true;
}

static bool read_vertices(struct import *import, const struct aiMesh *source,
                          const struct material *material, struct geometry *geometry,
                          struct arena *arena)
{
    size_t count = source->mNumVertices;
    struct stream *attributes = geometry->attributes;
    bool second_uvs = false;
    for (int slot = 0; slot < MAP_COUNT; slot++)
        second_uvs |= material->maps[slot].image && material->maps[slot].uv_set;
    attributes[ATTRIBUTE_POSITION] = stream_of((const float *)source->mVertices, 3);
    /* STL's normals are those of its faces at best, and often wrong. */
    if (import->format != IMPORT_STL)
        attributes[ATTRIBUTE_NORMAL] = stream_of((const float *)source->mNormals, 3);
    attributes[ATTRIBUTE_UV0] = flip_uvs(source->mTextureCoords[0], count, arena);
    if (second_uvs)
        attributes[ATTRIBUTE_UV1] = source->mTextureCoords[1]
                                        ? flip_uvs(source->mTextureCoords[1], count, arena)
                                        : attributes[ATTRIBUTE_UV0];
    /* Beside a texture they repeat it, in a scan, or are masks for a game's shader. */
    if (!material->maps[MAP_COLOR].image && has_colors(source))
        attributes[ATTRIBUTE_COLOR] = decode_colors(import, source, material, arena);
    size_t floats = 0;
    for (int a = 0; a < ATTRIBUTE_COUNT; a++)
        floats += attributes[a].data ? attribute_components(a) : 0;
    return loader_charge_kept(import->loader, geometry->place,
                              (double)(count * floats * sizeof(float))) &&
           (!source->mNumBones || read_influences(import, source, geometry, arena));
}

/* Lists the faces that have this many corners. */
static bool read_faces(struct import *import, const struct aiMesh *source, unsigned corners,
                       struct geometry *geometry)
{
    size_t count = 0;
    for (unsigned i = 0; i < source->mNumFaces; i++)
        count += source->mFaces[i].mNumIndices == corners ? corners : 0;
    bool cloud = !source->mNumFaces && corners == 1;
    geometry->index_count = cloud ? source->mNumVertices : count;
    if (!loader_charge_kept(import->loader, geometry->place,
                            (double)(geometry->index_count * sizeof(uint32_t))))
        return false;
    uint32_t *next = ARENA_NEW(import->loader->arena, uint32_t, geometry->index_count);
    geometry->indices = next;
    for (uint32_t i = 0; cloud && i < source->mNumVertices; i++)
        *next++ = i;
    for (unsigned i = 0; count && i < source->mNumFaces; i++)
        for (unsigned c = 0; source->mFaces[i].mNumIndices == corners && c < corners; c++)
            if ((*next++ = source->mFaces[i].mIndices[c]) >= source->mNumVertices)
                return LOADER_FAIL(import->loader, ERROR_BAD_ASSET, geometry->place,
                                   "an index of face %u is out of range", i);
    return true;
}

size_t import_mesh(struct import *import, const struct aiMesh *source, struct mesh *meshes,
                   struct primitive *primitives)
{
    if (!source->mVertices || !source->mNumVertices)
        return 0;
    if (source->mMaterialIndex >= import->scene->mNumMaterials)
        return LOADER_FAIL(import->loader, ERROR_BAD_ASSET, source->mName.data,
                           "its material does not exist");
    if (source->mNumAnimMeshes)
        LOADER_WARN(import->loader, "blend shapes were left out");
    const struct material *material = import_material(import, source, has_colors(source));
    struct geometry geometry = {
        .place = origin_skip_mark(source->mName.data),
        .vertex_count = source->mNumVertices,
        .weld = true,
        .reorder = material->alpha_mode != ALPHA_BLEND,
    };
    struct arena temporary = {0};
    size_t count = 0;
    bool ok = read_vertices(import, source, material, &geometry, &temporary);
    for (int topology = TOPOLOGY_TRIANGLES; ok && topology <= TOPOLOGY_POINTS; topology++) {
        geometry.topology = topology;
        ok = read_faces(import, source, 3 - topology, &geometry);
        if (!ok || !geometry.index_count)
            continue;
        primitives[count].material = material;
        ok = geometry_build(import->loader, &geometry, &meshes[count], &primitives[count]);
        meshes[count++].name = import_copy_name(geometry.place, import->loader->arena);
    }
    arena_release(&temporary);
    return count;
}
