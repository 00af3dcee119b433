#include "renderer/assets/models/gltf/nodes.h"

#include "renderer/assets/models/gltf/accessors.h"
#include "renderer/assets/models/gltf/attachments.h"
#include "renderer/assets/models/gltf/json.h"
#include "renderer/assets/models/gltf/meshes.h"

#include <string.h>

#define UNPLACED SIZE_MAX

struct tree {
    int *parents; /* by the file's numbers */
    int *order;   /* the file's number for each of the model's nodes */
    size_t placed;
};

static bool find_parents(struct gltf *gltf, struct tree *tree)
{
    for (size_t i = 0; i < gltf->nodes.count; i++) {
        tree->parents[i] = GLTF_NONE;
        gltf->node_places[i] = UNPLACED;
    }
    for (size_t i = 0; i < gltf->nodes.count; i++) {
        struct item node = gltf_list_item(&gltf->nodes, i);
        const cJSON *children = gltf_array(gltf, &node, "children"), *number;
        cJSON_ArrayForEach (number, children) {
            int child = gltf_index_value(gltf, &node, "children", number, &gltf->nodes);
            if (child == GLTF_NONE)
                return false;
            if (tree->parents[child] != GLTF_NONE)
                return GLTF_FAIL(gltf, &node,
                                 "nodes[%d] is already a child of nodes[%d]: the nodes must form "
                                 "a tree, with no cycle and no shared node",
                                 child, tree->parents[child]);
            tree->parents[child] = (int)i;
        }
    }
    return gltf_ok(gltf);
}

/* Walks up from each node, marking the way with where it started, until it meets a mark. */
static bool check_cycles(struct gltf *gltf, const struct tree *tree)
{
    size_t *marks = ARENA_NEW(&gltf->loader->scratch, size_t, gltf->nodes.count);
    for (size_t start = 0; start < gltf->nodes.count; start++) {
        int node = (int)start;
        for (; node != GLTF_NONE && !marks[node]; node = tree->parents[node])
            marks[node] = start + 1;
        if (node != GLTF_NONE && marks[node] == start + 1) {
            struct item item = gltf_list_item(&gltf->nodes, node);
            return GLTF_FAIL(gltf, &item, "is its own ancestor: the nodes form a cycle");
        }
    }
    return true;
}

/* Breadth first, with `order` as the queue. */
static void place_subtree(struct gltf *gltf, struct tree *tree, int root)
{
    size_t next = tree->placed;
    for (tree->order[tree->placed++] = root; next < tree->placed; next++) {
        gltf->node_places[tree->order[next]] = next;
        const struct item node = {.json = gltf->nodes.items[tree->order[next]]};
        const cJSON *children = gltf_field(&node, "children"), *child;
        cJSON_ArrayForEach (child, children)
            tree->order[tree->placed++] = child->valueint;
    }
}

static void place_remaining_roots(struct gltf *gltf, struct tree *tree)
{
    for (size_t i = 0; i < gltf->nodes.count; i++)
        if (tree->parents[i] == GLTF_NONE && gltf->node_places[i] == UNPLACED)
            place_subtree(gltf, tree, (int)i);
}

static bool place_scene(struct gltf *gltf, struct tree *tree)
{
    int index = gltf_index(gltf, &gltf->root, "scene", &gltf->scenes);
    if (!gltf->scenes.count) {
        place_remaining_roots(gltf, tree);
        return gltf_ok(gltf);
    }
    struct item scene = gltf_list_item(&gltf->scenes, index == GLTF_NONE ? 0 : index);
    const cJSON *roots = gltf_array(gltf, &scene, "nodes"), *number;
    cJSON_ArrayForEach (number, roots) {
        int root = gltf_index_value(gltf, &scene, "nodes", number, &gltf->nodes);
        if (root == GLTF_NONE)
            return false;
        if (tree->parents[root] != GLTF_NONE)
            return GLTF_FAIL(gltf, &scene, "nodes[%d] is not a root: it is a child of nodes[%d]",
                             root, tree->parents[root]);
        if (gltf->node_places[root] == UNPLACED)
            place_subtree(gltf, tree, root);
    }
    return gltf_ok(gltf);
}

static void read_placement(struct gltf *gltf, const struct item *item, struct node *node)
{
    node->transform = transform_identity;
    gltf_numbers(gltf, item, "translation", node->transform.translation, 3);
    gltf_numbers(gltf, item, "rotation", node->transform.rotation, 4);
    gltf_numbers(gltf, item, "scale", node->transform.scale, 3);
    quaternion_normalize(node->transform.rotation);
    double values[16];
    if (!gltf_numbers(gltf, item, "matrix", values, 16))
        return;
    bool identity = true;
    for (int i = 0; i < 16; i++)
        identity &= values[i] == (i % 5 == 0);
    if (identity)
        return;
    if (fabs(values[3]) + fabs(values[7]) + fabs(values[11]) + fabs(values[15] - 1) > 1e-3)
        (void)GLTF_FAIL(gltf, item,
                        "matrix is not affine: written column by column, its last row must be "
                        "0, 0, 0, 1");
    struct mat4 *matrix = ARENA_NEW(gltf->loader->arena, struct mat4, 1);
    *matrix = mat4_from_columns(VEC3_OF(values), VEC3_OF(values + 4), VEC3_OF(values + 8),
                                VEC3_OF(values + 12));
    node->matrix = matrix;
}

/* EXT_mesh_gpu_instancing's accessors, by track_path. */
struct copy_accessors {
    struct accessor *parts[3];
    size_t count;
    bool given;
};

static struct copy_accessors measure_copies(struct gltf *gltf, const struct item *node)
{
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    struct item extension = gltf_extension(gltf, node, "EXT_mesh_gpu_instancing");
    struct item attributes = gltf_object(gltf, &extension, "attributes");
    struct copy_accessors copies = {.count = 1};
    for (int path = 0; path < 3; path++) {
        struct accessor *part =
            gltf_accessor(gltf, &attributes, names[path], path == PATH_ROTATION ? VEC4 : VEC3);
        if (!part)
            continue;
        if (copies.given && part->count != copies.count)
            (void)GLTF_FAIL(gltf, &attributes, "%s has %zu elements for %zu instances", names[path],
                            part->count, copies.count);
        copies.parts[path] = part;
        copies.count = part->count;
        copies.given = true;
    }
    return copies;
}

static void read_copies(struct gltf *gltf, const struct item *item,
                        const struct copy_accessors *source, struct node *node)
{
    if (!loader_charge_kept(gltf->loader, item->place,
                            (double)(source->count * sizeof(struct transform))))
        return;
    const float *values[3];
    for (int path = 0; path < 3; path++)
        values[path] = source->parts[path] ? gltf_accessor_keep(gltf, source->parts[path]) : NULL;
    struct transform *copies = ARENA_NEW(gltf->loader->arena, struct transform, source->count);
    for (size_t i = 0; i < source->count; i++) {
        copies[i] = transform_identity;
        double *const parts[] = {copies[i].translation, copies[i].rotation, copies[i].scale};
        for (int path = 0; path < 3; path++) {
            size_t components = path == PATH_ROTATION ? 4 : 3;
            for (size_t c = 0; values[path] && c < components; c++)
                parts[path][c] = values[path][i * components + c];
        }
        quaternion_normalize(copies[i].rotation);
    }
    node->copies = copies;
    node->copy_count = source->count;
}

static void read_mesh(struct gltf *gltf, const struct item *item, struct node *node)
{
    struct loader *loader = gltf->loader;
    int index = gltf_index(gltf, item, "mesh", &gltf->meshes);
    const struct gltf_mesh *mesh = index == GLTF_NONE ? NULL : gltf_measure_mesh(gltf, index);
    if (!mesh || !mesh->count)
        return;
    struct copy_accessors copies = measure_copies(gltf, item);
    if (!copies.count ||
        !loader_charge_draws(loader, item->place, (double)copies.count * (double)mesh->count,
                             (double)copies.count * mesh->vertices))
        return;
    if (mesh->target_count || gltf_field(item, "skin"))
        loader_charge_kept(loader, item->place,
                           mesh->deformed_bytes + (double)(mesh->target_count * sizeof(double)));
    node->first_mesh = mesh->first;
    node->mesh_count = mesh->count;
    node->weights = mesh->weights;
    node->weight_count = mesh->target_count;
    if (mesh->target_count && gltf_field(item, "weights")) {
        double *weights = ARENA_NEW(loader->arena, double, mesh->target_count);
        gltf_numbers(gltf, item, "weights", weights, mesh->target_count);
        node->weights = weights;
    }
    if (copies.given)
        read_copies(gltf, item, &copies, node);
}

bool gltf_read_nodes(struct gltf *gltf)
{
    struct loader *loader = gltf->loader;
    struct model_data *data = loader->data;
    size_t count = gltf->nodes.count;
    struct tree tree = {ARENA_NEW(&loader->scratch, int, count),
                        ARENA_NEW(&loader->scratch, int, count), 0};
    gltf->node_places = ARENA_NEW(&loader->scratch, size_t, count);
    if (!loader_charge_kept(loader, "nodes",
                            (double)(count * (sizeof(struct node) + sizeof(struct mat4)))) ||
        !find_parents(gltf, &tree) || !check_cycles(gltf, &tree) || !place_scene(gltf, &tree))
        return false;
    data->model.node_count = tree.placed;
    place_remaining_roots(gltf, &tree);

    struct model_node *links = ARENA_NEW(loader->arena, struct model_node, count);
    gltf->node_data = ARENA_NEW(loader->arena, struct node, count);
    for (size_t i = 0; i < count && gltf_ok(gltf); i++) {
        struct item item = gltf_list_item(&gltf->nodes, tree.order[i]);
        struct node *node = &gltf->node_data[i];
        int parent = tree.parents[tree.order[i]];
        links[i].name = gltf_name(gltf, &item);
        links[i].parent = parent == GLTF_NONE ? -1 : (int)gltf->node_places[parent];
        read_placement(gltf, &item, node);
        if (i >= data->model.node_count)
            continue;
        read_mesh(gltf, &item, node);
        node->camera = gltf_node_camera(gltf, &item);
        node->light = gltf_node_light(gltf, &item);
    }
    data->model.nodes = links;
    data->nodes = gltf->node_data;
    data->all_node_count = count;
    return gltf_ok(gltf);
}
