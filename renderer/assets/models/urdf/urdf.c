#include "renderer/assets/models/urdf/urdf.h"

#include "renderer/assets/models/content.h"
#include "renderer/assets/models/urdf/tree.h"
#include "renderer/assets/models/urdf/visuals.h"

#include <stdlib.h>
#include <string.h>

/* Anywhere, since a licence in a comment may come first. */
static bool opens_as_urdf(struct bytes content)
{
    struct bytes text = text_start(content);
    return bytes_start_with(text, "<") && memmem(text.data, text.size, "<robot", 6);
}

/* Then the parser can say what is wrong with it, and it reads UTF-16. */
static bool is_xml(struct bytes content)
{
    return bytes_start_with(text_start(content), "<") || bytes_start_with(content, "\xff\xfe") ||
           bytes_start_with(content, "\xfe\xff");
}

static void store_nodes(const struct robot *robot)
{
    struct model_data *data = robot->loader->data;
    struct model_node *links = ARENA_NEW(&data->arena, struct model_node, robot->node_count);
    struct node *nodes = ARENA_NEW(&data->arena, struct node, robot->node_count);
    struct mat4 *matrices = ARENA_NEW(&data->arena, struct mat4, robot->node_count);
    for (size_t i = 0; i < robot->node_count; i++) {
        const struct robot_node *node = &robot->nodes[i];
        links[i] = node->link;
        matrices[i] = node->matrix;
        nodes[i] = (struct node){.transform = transform_identity,
                                 .matrix = &matrices[i],
                                 .first_mesh = node->mesh,
                                 .mesh_count = node->has_mesh};
    }
    data->model.nodes = links;
    data->nodes = nodes;
    data->model.node_count = data->all_node_count = robot->node_count;
    data->model.up = (struct optional_int){true, UP_AXIS_Z};
}

static bool read_urdf(struct loader *loader, struct buffer *content)
{
    if (!loader->read_part)
        return LOADER_FAIL(loader, ERROR_BAD_ASSET, "", "is a URDF, which cannot be a link's mesh");
    struct xml_document document;
    if (!xml_read(loader, content, &document))
        return false;
    if (document.first_macro)
        return urdf_refuse_xacro(loader, document.first_macro, document.first_macro->name);
    if (strcmp(document.root->name, "robot") != 0)
        return LOADER_FAIL(loader, ERROR_UNSUPPORTED, "",
                           "is not a URDF: it holds <%.80s>, and a URDF holds <robot>",
                           document.root->name);
    struct robot robot = {.loader = loader, .root = document.root};
    bool ok = urdf_read_tree(&robot) && urdf_read_visuals(&robot);
    if (ok)
        store_nodes(&robot);
    free(robot.nodes);
    free(robot.paints);
    string_set_release(&robot.paint_keys);
    return ok;
}

const struct model_format urdf_format = {
    "a", "URDF", ".urdf", .shows = {[SIGN_OPENING] = opens_as_urdf, [SIGN_WITH_SUFFIX] = is_xml},
    .read = read_urdf};
