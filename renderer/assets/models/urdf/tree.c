#include "renderer/assets/models/urdf/tree.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* In the file's order. */
struct link {
    const struct element *element;
    const struct element *joint_element; /* of the joint above it, or NULL */
    size_t joint, parent;
    struct link *child, *last_child, *sibling;
    bool reached;
};

struct tree {
    struct loader *loader;
    struct string_set link_names;
    struct link *links;
    struct model_joint *joints;
};

static size_t count_children(const struct element *parent, const char *name)
{
    size_t count = 0;
    FOR_CHILDREN (child, parent, name)
        count++;
    return count;
}

/* Names the element at the end of `names`. */
static bool add_name(struct loader *loader, struct string_set *names, const struct element *element)
{
    size_t known = names->count;
    const char *name = urdf_required(loader, element, "name");
    if (string_set_add(names, name) < known)
        urdf_set_error(loader, element, "another %s is also called \"%s\"", element->name, name);
    return !loader->failed;
}

/* `role` is "parent" or "child". Simulators let a joint name a link "world" that is not defined. */
static bool find_link(struct tree *tree, const struct element *joint, const char *role,
                      size_t *place)
{
    const struct element *element = element_child(joint, role);
    const char *joint_name = element_attribute(joint, "name");
    if (!element)
        return URDF_FAIL(tree->loader, joint, "joint \"%s\" has no <%s>", joint_name, role);
    const char *name = urdf_required(tree->loader, element, "link");
    if (strcmp(name, "world") == 0)
        string_set_add(&tree->link_names, name);
    return string_set_find(&tree->link_names, name, place) ||
           URDF_FAIL(tree->loader, element,
                     "the %s of joint \"%s\" is \"%s\", and no link is called so", role, joint_name,
                     name);
}

static bool connect(struct tree *tree, const struct element *element, size_t joint)
{
    size_t above = 0, below = 0;
    if (!find_link(tree, element, "parent", &above) || !find_link(tree, element, "child", &below))
        return false;
    struct link *parent = &tree->links[above], *child = &tree->links[below];
    if (child->joint_element)
        return URDF_FAIL(tree->loader, element,
                         "link \"%s\" is the child of both \"%s\" and \"%s\"; a URDF is a tree, so "
                         "leave out the joint that closes the loop",
                         element_attribute(element_child(element, "child"), "link"),
                         tree->joints[child->joint].name, tree->joints[joint].name);
    child->joint_element = element;
    child->joint = joint;
    child->parent = above;
    *(parent->child ? &parent->last_child->sibling : &parent->child) = child;
    parent->last_child = child;
    return true;
}

static bool read_type(struct loader *loader, const struct element *element, enum joint_type *type)
{
    static const struct {
        const char *name;
        enum joint_type type;
    } types[] = {
        {"fixed", JOINT_FIXED},         {"revolute", JOINT_REVOLUTE},
        {"continuous", JOINT_REVOLUTE}, {"prismatic", JOINT_PRISMATIC},
        {"planar", JOINT_PLANAR},       {"floating", JOINT_FLOATING},
        {"spherical", JOINT_SPHERICAL},
    };
    const char *name = urdf_required(loader, element, "type");
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strcasecmp(name, types[i].name) == 0) {
            *type = types[i].type;
            return true;
        }
    }
    return URDF_FAIL(loader, element,
                     "joint \"%s\" has the type \"%s\"; the types are revolute, continuous, "
                     "prismatic, fixed, planar, floating and spherical",
                     element_attribute(element, "name"), name);
}

static void read_axis(struct loader *loader, const struct element *element,
                      struct model_joint *joint)
{
    double axis[3] = {1, 0, 0};
    urdf_numbers(loader, element_child(element, "axis"), "xyz", axis, 3, 3);
    joint->axis = vec3_normalize(VEC3_OF(axis));
    if (vec3_length(joint->axis) < 0.5) {
        LOADER_WARN(loader, "joint \"%s\" cannot move, since its axis is zero", joint->name);
        joint->type = JOINT_FIXED;
    }
}

/* An end that is left out is 0, as the specification says. */
static double read_limit(const struct element *limit, const char *name)
{
    const char *text = element_attribute(limit, name);
    char *end = NULL;
    double value = text ? strtod(text, &end) : 0;
    return text && end == text ? NAN : value;
}

/* No picture depends on limits, so those that leave no room or are no numbers count as none.
 * Exporters write 0 to 0 for that, and Bullet's files 0 to -1. */
static void read_limits(const struct element *element, struct model_joint *joint)
{
    const struct element *limit = element_child(element, "limit");
    double lower = read_limit(limit, "lower"), upper = read_limit(limit, "upper");
    if (lower < upper) {
        joint->lower = lower;
        joint->upper = upper;
    }
}

static bool read_joint(struct tree *tree, const struct element *element, size_t place)
{
    struct loader *loader = tree->loader;
    struct string_set *names = &loader->data->model.joint_names;
    struct model_joint *joint = &tree->joints[place];
    if (!add_name(loader, names, element))
        return false;
    *joint = (struct model_joint){
        .name = names->items[place], .leader = -1, .lower = -INFINITY, .upper = INFINITY};
    if (!read_type(loader, element, &joint->type))
        return false;
    if (joint_is_single(joint) && strcasecmp(element_attribute(element, "type"), "continuous") != 0)
        read_limits(element, joint);
    if (joint_is_single(joint) || joint->type == JOINT_PLANAR)
        read_axis(loader, element, joint);
    return connect(tree, element, place) && !loader->failed;
}

static void read_mimic(struct tree *tree, const struct element *mimic, struct model_joint *joint)
{
    struct loader *loader = tree->loader;
    const char *name = urdf_required(loader, mimic, "joint");
    size_t leader = 0;
    if (!string_set_find(&loader->data->model.joint_names, name, &leader) ||
        !joint_is_single(&tree->joints[leader])) {
        LOADER_WARN(loader,
                    "joint \"%s\" mimics \"%s\", which is no revolute, continuous or prismatic "
                    "joint, so it moves on its own",
                    joint->name, name);
        return;
    }
    joint->leader = (int)leader;
    joint->multiplier = 1;
    urdf_numbers(loader, mimic, "multiplier", &joint->multiplier, 1, 1);
    urdf_numbers(loader, mimic, "offset", &joint->offset, 1, 1);
}

/* Has each mimic follow the head of its chain. A round at least halves every chain. */
static bool shorten_mimic_chains(struct tree *tree, size_t count)
{
    const struct model_joint *chained = NULL;
    for (size_t reach = 1; reach <= 4 * count && (reach == 1 || chained); reach *= 2) {
        chained = NULL;
        for (struct model_joint *joint = tree->joints; joint < tree->joints + count; joint++) {
            if (joint->leader < 0 || tree->joints[joint->leader].leader < 0)
                continue;
            struct model_joint next = tree->joints[joint->leader];
            joint->offset += joint->multiplier * next.offset;
            joint->multiplier *= next.multiplier;
            joint->leader = next.leader;
            chained = joint;
        }
    }
    return !chained || LOADER_FAIL(tree->loader, ERROR_BAD_ASSET, "",
                                   "joint \"%s\" mimics itself, directly or through others",
                                   tree->joints[chained->leader].name);
}

static bool read_links_and_joints(struct tree *tree, const struct element *root)
{
    struct loader *loader = tree->loader;
    size_t link_count = count_children(root, "link") + 1,
           joint_count = count_children(root, "joint");
    if (!loader_charge_kept(loader, "",
                            (double)(link_count + joint_count) * sizeof(struct robot_node)))
        return false;
    tree->links = ARENA_NEW(&loader->scratch, struct link, link_count);
    tree->joints = ARENA_NEW(loader->arena, struct model_joint, joint_count);
    loader->data->model.joints = tree->joints;
    FOR_CHILDREN (element, root, "link") {
        tree->links[tree->link_names.count].element = element;
        if (!add_name(loader, &tree->link_names, element))
            return false;
    }
    size_t place = 0;
    FOR_CHILDREN (element, root, "joint")
        if (!read_joint(tree, element, place++))
            return false;
    struct model_joint *joint = tree->joints;
    FOR_CHILDREN (element, root, "joint") {
        if (joint_is_single(joint) && element_child(element, "mimic"))
            read_mimic(tree, element_child(element, "mimic"), joint);
        joint++;
    }
    return shorten_mimic_chains(tree, joint_count);
}

static void add_node(struct robot *robot, struct tree *tree, struct link *link, int parent,
                     struct link **order)
{
    struct loader *loader = robot->loader;
    const char *name = arena_strdup(loader->arena, tree->link_names.items[link - tree->links]);
    link->reached = true;
    if (link->joint_element)
        tree->joints[link->joint].node = robot->node_count;
    order[robot->node_count] = link;
    robot->nodes[robot->node_count++] =
        (struct robot_node){.link = {.name = name, .parent = parent, .is_link = true},
                            .matrix = urdf_origin(loader, link->joint_element),
                            .element = link->element};
}

/* Breadth first, with the list as the queue. */
static bool order_links(struct robot *robot, struct tree *tree)
{
    struct loader *loader = robot->loader;
    size_t count = tree->link_names.count;
    if (!count)
        return URDF_FAIL(loader, robot->root, "the robot has no <link>");
    robot->nodes = memory_reserve(NULL, &robot->node_capacity, count, sizeof *robot->nodes);
    struct link **order = ARENA_NEW(&loader->scratch, struct link *, count);
    for (size_t i = 0; i < count; i++)
        if (!tree->links[i].joint_element)
            add_node(robot, tree, &tree->links[i], -1, order);
    if (robot->node_count > 1)
        LOADER_WARN(loader,
                    "no joint connects the links \"%s\" and \"%s\", so both are at its origin",
                    robot->nodes[0].link.name, robot->nodes[1].link.name);
    for (size_t i = 0; i < robot->node_count; i++)
        for (struct link *child = order[i]->child; child; child = child->sibling)
            add_node(robot, tree, child, (int)i, order);
    for (size_t i = 0; i < count; i++) {
        if (tree->links[i].reached)
            continue;
        for (size_t step = 0; step < count; step++) /* from below the cycle into it */
            i = tree->links[i].parent;
        return URDF_FAIL(loader, tree->links[i].joint_element,
                         "the joints form a cycle through link \"%s\"", tree->link_names.items[i]);
    }
    return !loader->failed;
}

bool urdf_read_tree(struct robot *robot)
{
    struct tree tree = {.loader = robot->loader};
    bool ok = read_links_and_joints(&tree, robot->root) && order_links(robot, &tree);
    string_set_release(&tree.link_names);
    return ok;
}
