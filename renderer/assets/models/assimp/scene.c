#include "renderer/assets/models/assimp/scene.h"

#include "base/memory.h"
#include "renderer/assets/models/assimp/animation.h"
#include "renderer/assets/models/assimp/materials.h"
#include "renderer/assets/models/assimp/meshes.h"
#include "renderer/assets/models/assimp/obj.h"
#include "renderer/assets/models/assimp/origins.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One of our nodes. It has at most one of assimp's meshes, since each of those has its own skin,
 * so a node with several gets a child for each, and so does a mesh with an origin. */
struct entry {
    const struct aiNode *source; /* NULL for such a child, and for an OBJ object */
    int parent;
    const unsigned *mesh;
    const char *name;   /* NULL if it has none; it ends at a NUL or at OBJ_GROUP_MARK */
    struct vec3 origin; /* what origins.h took out of its placement */
};

struct entries {
    struct entry *items;
    size_t count, capacity;
};

struct mesh_range {
    size_t first, count;
};

/* The decimal that a float was most likely read from. A unit of 0.01f is off by 12 cm at 5,000 km.
 */
static double as_written(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.4g", value); /* a round number survives some arithmetic */
    if (fabs(strtod(text, NULL) - value) <= 2 * FLT_EPSILON * fabs(value))
        return strtod(text, NULL);
    snprintf(text, sizeof text, "%.7g", value);
    return (float)strtod(text, NULL) == (float)value ? strtod(text, NULL) : value;
}

/* The same for the units and right angles in a matrix. */
static struct mat4 matrix_as_written(struct mat4 matrix)
{
    for (int column = 0; column < 3; column++) {
        double length = vec3_length(mat4_column(&matrix, column));
        for (int row = 0; row < 3; row++) {
            double *entry = &matrix.m[row][column];
            *entry = fabs(*entry) < 1e-6 * length ? 0 : as_written(*entry);
        }
    }
    return matrix;
}

static double metadata_number(const struct aiMetadata *metadata, const char *key, double fallback)
{
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &metadata->mValues[i];
        if (strcmp(metadata->mKeys[i].data, key) != 0)
            continue;
        if (entry->mType == AI_INT32)
            return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT)
            return *(const float *)entry->mData;
        if (entry->mType == AI_DOUBLE)
            return *(const double *)entry->mData;
    }
    return fallback;
}

/* An FBX file says which of its axes point right, up and to the front, and how many centimetres
 * its unit is. This replaces the root's matrix, where only some versions of assimp put the same. */
static struct mat4 fbx_to_metres(const struct aiMetadata *metadata)
{
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    double unit = as_written(metadata_number(metadata, "UnitScaleFactor", 1)) / 100;
    struct mat4 matrix = {.m[3][3] = 1};
    for (int row = 0; row < 3; row++) {
        int axis = (int)clamp(metadata_number(metadata, keys[row][0], row), 0, 2);
        matrix.m[row][axis] = copysign(unit, metadata_number(metadata, keys[row][1], 1));
    }
    if (mat4_determinant(&matrix) != 0)
        return matrix;
    return mat4_from_trs(vec3(0, 0, 0), transform_identity.rotation, vec3(unit, unit, unit));
}

static void add_entry(struct entries *entries, struct entry entry)
{
    entries->items =
        memory_reserve(entries->items, &entries->capacity, entries->count + 1, sizeof entry);
    entries->items[entries->count++] = entry;
}

/* An OBJ group gets a parent that is named after its object. */
static void add_child(struct entries *entries, const struct aiNode *child, int parent)
{
    struct vec3 origin = {0};
    size_t length = origin_read_mark(child->mName.data, ORIGIN_OF_NODE, &origin);
    /* The nodes that assimp makes for an FBX node's pivots all bear its name. */
    if (strncmp(child->mName.data, entries->items[parent].source->mName.data, length) == 0)
        origin = vec3(0, 0, 0);
    const char *name = child->mName.data + length, *mark = strchr(name, OBJ_GROUP_MARK);
    if (mark) {
        add_entry(entries, (struct entry){.parent = parent, .name = name});
        parent = (int)entries->count - 1;
        name = mark + 1;
    }
    bool invented = strstr(name, "$AssimpFbx$");
    add_entry(entries, (struct entry){.source = child,
                                      .parent = parent,
                                      .name = invented ? NULL : name,
                                      .origin = origin});
}

static void add_meshes(struct entries *entries, const struct aiScene *scene, size_t parent)
{
    const struct aiNode *node = entries->items[parent].source;
    for (const unsigned *mesh = node->mMeshes; mesh && mesh < node->mMeshes + node->mNumMeshes;
         mesh++) {
        struct entry child = {.parent = (int)parent, .mesh = mesh};
        if (*mesh >= scene->mNumMeshes)
            continue;
        if (origin_read_mark(scene->mMeshes[*mesh]->mName.data, ORIGIN_OF_MESH, &child.origin) ||
            node->mNumMeshes > 1)
            add_entry(entries, child);
        else
            entries->items[parent].mesh = mesh;
    }
}

/* Breadth first, with the list as the queue. */
static struct entries list_nodes(const struct aiScene *scene)
{
    struct entries entries = {0};
    add_entry(&entries, (struct entry){.source = scene->mRootNode, .parent = -1});
    for (size_t i = 0; i < entries.count; i++) {
        const struct aiNode *node = entries.items[i].source;
        if (!node)
            continue;
        add_meshes(&entries, scene, i);
        for (unsigned child = 0; child < node->mNumChildren; child++)
            add_child(&entries, node->mChildren[child], (int)i);
    }
    return entries;
}

static const struct mesh_range *convert_meshes(struct import *import)
{
    const struct aiScene *scene = import->scene;
    struct model_data *data = import->loader->data;
    size_t most = 3 * (size_t)scene->mNumMeshes, count = 0;
    struct mesh_range *ranges =
        ARENA_NEW(&import->loader->scratch, struct mesh_range, scene->mNumMeshes);
    struct mesh *meshes = ARENA_NEW(&data->arena, struct mesh, most);
    struct primitive *primitives = ARENA_NEW(&data->arena, struct primitive, most);
    import_begin_materials(import);
    import_begin_meshes(import);
    for (unsigned i = 0; i < scene->mNumMeshes && !import->loader->failed; i++) {
        ranges[i].first = count;
        ranges[i].count =
            import_mesh(import, scene->mMeshes[i], meshes + count, primitives + count);
        count += ranges[i].count;
    }
    data->model.meshes = meshes;
    data->model.mesh_count = count;
    data->primitives = primitives;
    return ranges;
}

static struct mat4 root_matrix(const struct import *import)
{
    if (import->format == IMPORT_FBX)
        return fbx_to_metres(import->scene->mMetaData);
    if (import->format == IMPORT_COLLADA)
        return matrix_as_written(import_matrix(&import->scene->mRootNode->mTransformation));
    return mat4_translation(import->origin);
}

/* The root's matrix without its unit and origin. */
static struct mat4 axes_of(const struct mat4 *root)
{
    struct mat4 axes = mat4_identity();
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            axes.m[row][column] = (root->m[row][column] > 0) - (root->m[row][column] < 0);
    return mat4_determinant(&axes) != 0 ? axes : mat4_identity();
}

static struct mat4 node_matrix(struct entry entry, bool exact)
{
    struct mat4 matrix = import_matrix(&entry.source->mTransformation);
    struct mat4 shift = mat4_translation(entry.origin);
    if (exact)
        matrix = matrix_as_written(matrix);
    return mat4_multiply(&shift, &matrix);
}

static struct node *convert_nodes(struct import *import, struct entries entries)
{
    struct model_data *data = import->loader->data;
    struct model_node *links = ARENA_NEW(&data->arena, struct model_node, entries.count);
    struct node *nodes = ARENA_NEW(&data->arena, struct node, entries.count);
    struct mat4 *matrices = ARENA_NEW(&data->arena, struct mat4, entries.count);
    import->named_nodes = ARENA_NEW(&import->loader->scratch, size_t, entries.count);
    bool far = false;
    for (size_t i = 0; i < entries.count; i++)
        far |= vec3_length(entries.items[i].origin) > 0;
    for (size_t i = 0; i < entries.count; i++) {
        const struct aiNode *source = entries.items[i].source;
        links[i] =
            (struct model_node){.name = import_copy_name(entries.items[i].name, &data->arena),
                                .parent = entries.items[i].parent};
        nodes[i].transform = transform_identity;
        if (!source) {
            memcpy(nodes[i].transform.translation, &entries.items[i].origin, sizeof(struct vec3));
            continue;
        }
        matrices[i] = i == 0 ? root_matrix(import) : node_matrix(entries.items[i], far);
        nodes[i].matrix = &matrices[i];
        size_t known = import->node_names.count;
        if (string_set_add(&import->node_names, source->mName.data) == known)
            import->named_nodes[known] = i;
    }
    bool declares_up = import->format == IMPORT_FBX || import->format == IMPORT_COLLADA;
    data->model.up = (struct optional_int){declares_up, UP_AXIS_Y};
    data->model.axes = axes_of(&matrices[0]);
    data->model.nodes = links;
    data->nodes = nodes;
    data->model.node_count = data->all_node_count = entries.count;
    return nodes;
}

static bool attach_mesh(struct import *import, struct mesh_range range, bool skinned,
                        struct node *node)
{
    double vertices = 0;
    for (size_t i = 0; i < range.count; i++)
        vertices += (double)import->loader->data->model.meshes[range.first + i].vertex_count;
    node->first_mesh = range.first;
    node->mesh_count = range.count;
    return loader_charge_draws(import->loader, "", (double)range.count, vertices) &&
           loader_charge_kept(import->loader, "", skinned ? vertices * 6 * sizeof(float) : 0);
}

static void attach_meshes(struct import *import, struct entries entries,
                          const struct mesh_range *ranges, struct node *nodes)
{
    const struct aiScene *scene = import->scene;
    struct model_data *data = import->loader->data;
    struct skin *skins = ARENA_NEW(&data->arena, struct skin, entries.count);
    data->skins = skins;
    for (size_t i = 0; i < entries.count; i++) {
        const unsigned *index = entries.items[i].mesh;
        if (!index)
            continue;
        const struct aiMesh *mesh = scene->mMeshes[*index];
        if (!attach_mesh(import, ranges[*index], mesh->mNumBones, &nodes[i]))
            return;
        if (mesh->mNumBones) {
            nodes[i].skin = &skins[data->skin_count];
            import_skin(import, mesh, i, &skins[data->skin_count++]);
        }
    }
}

bool import_convert(struct import *import)
{
    const struct aiScene *scene = import->scene;
    if (!scene->mRootNode)
        return true;
    if (scene->mNumCameras || scene->mNumLights)
        LOADER_WARN(import->loader, "its cameras and lights were left out: only glTF's are read");
    const struct mesh_range *ranges = convert_meshes(import);
    if (import->loader->failed)
        return false;
    struct entries entries = list_nodes(scene);
    attach_meshes(import, entries, ranges, convert_nodes(import, entries));
    free(entries.items);
    import_animations(import);
    return !import->loader->failed;
}
