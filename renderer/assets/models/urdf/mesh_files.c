#include "renderer/assets/models/urdf/mesh_files.h"

#include "base/memory.h"
#include "base/path_packages.h"
#include "renderer/assets/models/pose.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_stl(const char *reference)
{
    const char *suffix = strrchr(reference, '.');
    return suffix && strcasecmp(suffix, ".stl") == 0;
}

static bool has_factors_of(const struct material *material, struct material other)
{
    return material->color[0] == other.color[0] && material->color[1] == other.color[1] &&
           material->color[2] == other.color[2] && material->color[3] == other.color[3] &&
           material->metallic == other.metallic;
}

/* Whether it is only what a reader gives a mesh that has no material. */
static bool is_stand_in(const struct material *material)
{
    return !material->maps[MAP_COLOR].image && (has_factors_of(material, material_plain(false)) ||
                                                has_factors_of(material, material_default()));
}

/* As in RViz, a mesh keeps its own materials, but the colours in an STL file are none. */
static const struct mesh *unpainted_mesh(struct loader *loader, const char *reference,
                                         const struct piece *piece)
{
    if (!piece->mesh->attributes[ATTRIBUTE_COLOR])
        return is_stand_in(piece->material) ? piece->mesh : NULL;
    if (!is_stl(reference))
        return NULL;
    struct mesh *bare = ARENA_NEW(loader->arena, struct mesh, 1);
    *bare = *piece->mesh;
    bare->attributes[ATTRIBUTE_COLOR] = NULL;
    return bare;
}

/* Its images are named relative to the mesh file, and the renderer starts from the URDF. */
static const struct material *adopt_material(struct loader *loader, const char *reference,
                                             const struct material *material)
{
    struct material *adopted = NULL;
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++) {
        const struct model_image *image = material->maps[slot].image;
        if (!image || !image->reference)
            continue;
        if (!adopted) {
            if (!loader_charge_kept(loader, "", sizeof *material))
                break;
            adopted = ARENA_NEW(loader->arena, struct material, 1);
            *adopted = *material;
        }
        struct model_image *moved = ARENA_NEW(loader->arena, struct model_image, 1);
        *moved = *image;
        moved->via = reference;
        adopted->maps[slot].image = moved;
    }
    return adopted ? adopted : material;
}

static void name_materials(const struct model *model, const struct model_pose *rest,
                           struct piece *pieces)
{
    struct string_set addresses = {0};
    const char **names = memory_zeroed(model->material_count, sizeof *names);
    char address[24];
    for (size_t i = 0; i < model->material_count; i++) {
        snprintf(address, sizeof address, "%p", (const void *)model->materials[i].material);
        names[string_set_add(&addresses, address)] = model->materials[i].name;
    }
    for (size_t i = 0, place = 0; i < rest->instance_count; i++) {
        snprintf(address, sizeof address, "%p", (const void *)rest->instances[i].material);
        if (string_set_find(&addresses, address, &place))
            pieces[i].material_name = names[place];
    }
    free(names);
    string_set_release(&addresses);
}

static void note_warning(struct mesh_files *files, const char *reference, const char *text)
{
    size_t known = files->warnings.count, place = string_set_add(&files->warnings, text);
    files->warned =
        memory_reserve(files->warned, &files->warned_capacity, place + 1, sizeof *files->warned);
    if (place == known)
        files->warned[place] = (struct warned_meshes){reference, 0};
    files->warned[place].count++;
}

static struct mesh_file flatten(struct mesh_files *files, const char *reference,
                                const struct model *model)
{
    struct loader *loader = files->loader;
    for (size_t i = 0; i < model->warnings.count; i++)
        note_warning(files, reference, model->warnings.items[i]);
    if (!loader_charge_kept(loader, reference, (double)model_deformable_bytes(model)))
        return (struct mesh_file){0};
    struct model_pose rest = model_pose(model, POSE_NONE, 0, POSE_NONE, loader->arena);
    if (rest.camera_count || rest.light_count)
        note_warning(files, reference, "its cameras and lights were left out");
    struct piece *pieces = ARENA_NEW(&loader->scratch, struct piece, rest.instance_count);
    const struct mesh **unpainted =
        ARENA_NEW(&loader->scratch, const struct mesh *, rest.instance_count);
    const struct material **materials =
        ARENA_NEW(&loader->scratch, const struct material *, model->mesh_count);
    struct mat4 to_file = mat4_inverse(&model->axes);
    for (size_t i = 0; i < rest.instance_count; i++) {
        const struct model_instance *instance = &rest.instances[i];
        if (!materials[instance->mesh])
            materials[instance->mesh] = adopt_material(loader, reference, instance->material);
        pieces[i] = (struct piece){
            instance->deformed ? instance->deformed : &model->meshes[instance->mesh],
            materials[instance->mesh], .matrix = mat4_multiply(&to_file, &instance->matrix)};
        unpainted[i] = unpainted_mesh(loader, reference, &pieces[i]);
    }
    name_materials(model, &rest, pieces);
    return (struct mesh_file){pieces, unpainted, rest.instance_count};
}

static void refuse_absent(struct loader *loader, const struct element *mesh, const char *reference,
                          const struct error *cause)
{
    const struct element *link = mesh->parent->parent->parent;
    char *package = path_package_name(reference);
    char *what = package ? memory_printf("the package \"%.80s\"", package) : memory_printf("it");
    urdf_set_error(loader, mesh,
                   "the mesh of link \"%.80s\": %.400s. Send it with the job: give a folder that "
                   "holds %s as --root (root= in Python), or have it under the server's --assets",
                   element_attribute(link, "name"), cause->message, what);
    free(what);
    free(package);
}

static struct mesh_file load(struct mesh_files *files, const struct element *mesh,
                             const char *reference)
{
    struct loader *loader = files->loader;
    const struct model *model;
    struct error cause = {0};
    enum file_lookup lookup = loader_read_part(loader, reference, &model, &cause);
    if (lookup == FILE_ABSENT)
        refuse_absent(loader, mesh, reference, &cause);
    else if (!model && cause.code == ERROR_MISSING_FILES)
        files->wants_more = true;
    else if (!model)
        loader_set_error(loader, cause.code, "", "%s", cause.message);
    if (!model || !loader_charge_kept(loader, reference, (double)model->bytes))
        return (struct mesh_file){0};
    return flatten(files, arena_strdup(loader->arena, reference), model);
}

const struct mesh_file *mesh_files_load(struct mesh_files *files, const struct element *mesh)
{
    const char *reference = element_attribute(mesh, "filename");
    size_t known = files->references.count, place = string_set_add(&files->references, reference);
    if (place == known) {
        files->files =
            memory_reserve(files->files, &files->capacity, place + 1, sizeof *files->files);
        files->files[place] = load(files, mesh, reference);
    }
    return &files->files[place];
}

void mesh_files_warn(const struct mesh_files *files)
{
    for (size_t i = 0; i < files->warnings.count; i++) {
        struct warned_meshes meshes = files->warned[i];
        const char *text = files->warnings.items[i];
        if (meshes.count > 1)
            LOADER_WARN(files->loader, "%s and %zu more: %s", meshes.first, meshes.count - 1, text);
        else
            LOADER_WARN(files->loader, "%s: %s", meshes.first, text);
    }
}

void mesh_files_release(struct mesh_files *files)
{
    string_set_release(&files->warnings);
    free(files->warned);
    string_set_release(&files->references);
    free(files->files);
}
