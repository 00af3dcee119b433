#include "renderer/assets/models/urdf/visuals.h"

#include "base/memory.h"
#include "renderer/assets/models/urdf/materials.h"
#include "renderer/assets/models/urdf/mesh_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUND_SEGMENTS = 64 }; /* the outline is at most 0.12% of the radius inside the true one */

struct visuals {
    struct robot *robot;
    struct loader *loader;
    struct mesh_files files;
    struct mesh shapes[SHAPE_CYLINDER + 1]; /* each once it is needed */
    const struct paint *plain;
    struct string_set noted_materials; /* their addresses */

    /* The model has a mesh for each pair of geometry and material that is shown. */
    struct string_set pairs;
    struct piece *pieces;
    size_t piece_capacity;
};

struct visual {
    const struct element *geometry; /* such as <box> */
    size_t link;
    struct mat4 origin;
    const struct paint *paint; /* NULL if the URDF gives none */
};

static void add_piece(struct visuals *visuals, const struct visual *visual, struct piece piece)
{
    struct robot *robot = visuals->robot;
    if (!loader_charge_draws(visuals->loader, "", 1, (double)piece.mesh->vertex_count) ||
        !loader_charge_kept(visuals->loader, "", sizeof(struct robot_node) + sizeof(struct node)))
        return;
    char pair[48];
    size_t known = visuals->noted_materials.count;
    snprintf(pair, sizeof pair, "%p", (const void *)piece.material);
    if (piece.material_name && string_set_add(&visuals->noted_materials, pair) == known)
        loader_note_material(visuals->loader, piece.material_name, piece.material);
    snprintf(pair, sizeof pair, "%p %p", (const void *)piece.mesh, (const void *)piece.material);
    size_t mesh = string_set_add(&visuals->pairs, pair);
    visuals->pieces =
        memory_reserve(visuals->pieces, &visuals->piece_capacity, mesh + 1, sizeof piece);
    visuals->pieces[mesh] = piece;
    robot->nodes = memory_reserve(robot->nodes, &robot->node_capacity, robot->node_count + 1,
                                  sizeof *robot->nodes);
    robot->nodes[robot->node_count++] =
        (struct robot_node){.link = {.name = "", .parent = (int)visual->link},
                            .matrix = mat4_multiply(&visual->origin, &piece.matrix),
                            .has_mesh = true,
                            .mesh = mesh};
}

/* The built-in shapes stand on Y, and a URDF's on Z. */
static void add_shape(struct visuals *visuals, const struct visual *visual, enum shape shape,
                      struct vec3 size, double height)
{
    struct mesh *mesh = &visuals->shapes[shape];
    if (!mesh->vertex_count)
        *mesh = mesh_from_shape(shape, ROUND_SEGMENTS, visuals->loader->arena);
    struct mat4 matrix = mat4_from_columns(vec3(size.x, 0, 0), vec3(0, 0, size.z),
                                           vec3(0, -size.y, 0), vec3(0, 0, height));
    const struct paint *paint = visual->paint ? visual->paint : visuals->plain;
    add_piece(visuals, visual, (struct piece){mesh, &paint->of_shapes, paint->name, matrix});
}

static double measure(struct loader *loader, const struct element *geometry, const char *name)
{
    double value = 0;
    urdf_required(loader, geometry, name);
    urdf_numbers(loader, geometry, name, &value, 1, 1);
    return value;
}

static void add_box(struct visuals *visuals, const struct visual *visual)
{
    double size[3] = {0};
    urdf_required(visuals->loader, visual->geometry, "size");
    urdf_numbers(visuals->loader, visual->geometry, "size", size, 3, 3);
    add_shape(visuals, visual, SHAPE_BOX, VEC3_OF(size), 0);
}

static void add_ball(struct visuals *visuals, const struct visual *visual, double height)
{
    double width = 2 * measure(visuals->loader, visual->geometry, "radius");
    add_shape(visuals, visual, SHAPE_SPHERE, vec3(width, width, width), height);
}

static void add_sphere(struct visuals *visuals, const struct visual *visual)
{
    add_ball(visuals, visual, 0);
}

static void add_cylinder(struct visuals *visuals, const struct visual *visual)
{
    double width = 2 * measure(visuals->loader, visual->geometry, "radius");
    double length = measure(visuals->loader, visual->geometry, "length");
    add_shape(visuals, visual, SHAPE_CYLINDER, vec3(width, width, length), 0);
}

static void add_capsule(struct visuals *visuals, const struct visual *visual)
{
    double length = measure(visuals->loader, visual->geometry, "length");
    add_cylinder(visuals, visual);
    add_ball(visuals, visual, length / 2);
    add_ball(visuals, visual, -length / 2);
}

static void add_ellipsoid(struct visuals *visuals, const struct visual *visual)
{
    double radii[3];
    for (int i = 0; i < 3; i++)
        radii[i] = measure(visuals->loader, visual->geometry, (const char[]){(char)('a' + i), 0});
    add_shape(visuals, visual, SHAPE_SPHERE, vec3_scale(VEC3_OF(radii), 2), 0);
}

static void add_mesh(struct visuals *visuals, const struct visual *visual)
{
    double scale[3] = {1, 1, 1};
    int count = urdf_numbers(visuals->loader, visual->geometry, "scale", scale, 1, 3);
    if (count == 1)
        scale[1] = scale[2] = scale[0];
    if (count == 2)
        urdf_numbers(visuals->loader, visual->geometry, "scale", scale, 3, 3); /* which fails */
    struct mat4 scaling = mat4_from_trs(vec3(0, 0, 0), transform_identity.rotation, VEC3_OF(scale));
    const struct mesh_file *file = mesh_files_load(&visuals->files, visual->geometry);
    for (size_t i = 0; i < file->piece_count && !visuals->loader->failed; i++) {
        struct piece piece = file->pieces[i];
        if (visual->paint && file->unpainted[i])
            piece = (struct piece){file->unpainted[i], &visual->paint->of_meshes,
                                   visual->paint->name, piece.matrix};
        piece.matrix = mat4_multiply(&scaling, &piece.matrix);
        add_piece(visuals, visual, piece);
    }
}

static const struct element *geometry_of_visual(const struct element *visual)
{
    const struct element *holder = element_child(visual, "geometry");
    return holder ? holder->child : NULL;
}

static void add_visual(struct visuals *visuals, const struct element *element, size_t link)
{
    static const struct {
        const char *name;
        void (*add)(struct visuals *visuals, const struct visual *visual);
    } kinds[] = {
        {"mesh", add_mesh},
        {"box", add_box},
        {"cylinder", add_cylinder},
        {"sphere", add_sphere},
        {"capsule", add_capsule},
        {"drake:capsule", add_capsule},
        {"drake:ellipsoid", add_ellipsoid},
    };
    struct visual visual = {geometry_of_visual(element), link,
                            urdf_origin(visuals->loader, element),
                            urdf_paint(visuals->robot, element)};
    for (size_t i = 0; visual.geometry && i < COUNT_OF(kinds); i++) {
        if (strcmp(visual.geometry->name, kinds[i].name) == 0) {
            kinds[i].add(visuals, &visual);
            return;
        }
    }
    LOADER_WARN(visuals->loader,
                "line %lu: a <%s> was left out, since its geometry is no mesh, box, cylinder, "
                "sphere or capsule",
                element->line, element->name);
}

/* Before any is read, so that none is read again for want of another. */
static bool ask_for_meshes(struct robot *robot)
{
    bool wanted = false;
    FOR_CHILDREN (link, robot->root, "link") {
        FOR_CHILDREN (visual, link, robot->shown) {
            const struct element *geometry = geometry_of_visual(visual);
            if (!geometry || strcmp(geometry->name, "mesh") != 0)
                continue;
            const char *reference = urdf_required(robot->loader, geometry, "filename");
            if (robot->loader->failed)
                return false;
            wanted |= loader_want(robot->loader, reference);
        }
    }
    return !wanted || loader_fail_missing(robot->loader);
}

static void store_meshes(const struct visuals *visuals)
{
    struct model_data *data = visuals->loader->data;
    size_t count = visuals->pairs.count;
    struct mesh *meshes = ARENA_NEW(&data->arena, struct mesh, count);
    struct primitive *primitives = ARENA_NEW(&data->arena, struct primitive, count);
    for (size_t i = 0; i < count; i++) {
        meshes[i] = *visuals->pieces[i].mesh;
        primitives[i].material = visuals->pieces[i].material;
    }
    data->model.meshes = meshes;
    data->model.mesh_count = count;
    data->primitives = primitives;
}

/* A file made for physics alone is shown as simulators show it. */
static const char *element_to_show(const struct element *root)
{
    FOR_CHILDREN (link, root, "link")
        if (element_child(link, "visual"))
            return "visual";
    return "collision";
}

bool urdf_read_visuals(struct robot *robot)
{
    struct loader *loader = robot->loader;
    robot->shown = element_to_show(robot->root);
    if (!ask_for_meshes(robot))
        return false;
    struct visuals visuals = {.robot = robot,
                              .loader = loader,
                              .files.loader = loader,
                              .plain = urdf_plain_paint(loader)};
    urdf_list_materials(robot);
    for (size_t link = 0, count = robot->node_count; link < count; link++)
        FOR_CHILDREN (visual, robot->nodes[link].element, robot->shown)
            if (!loader->failed)
                add_visual(&visuals, visual, link);
    if (!loader->failed && visuals.files.wants_more)
        loader_fail_missing(loader);
    store_meshes(&visuals);
    mesh_files_warn(&visuals.files);
    mesh_files_release(&visuals.files);
    string_set_release(&visuals.pairs);
    string_set_release(&visuals.noted_materials);
    free(visuals.pieces);
    return !loader->failed;
}
