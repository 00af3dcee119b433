#include "renderer/assets/models/urdf/materials.h"

#include "base/memory.h"

/* Exporters write <texture filename=""/> and a bare <texture/> for none. */
static const char *texture_of(struct loader *loader, const struct element *element)
{
    const char *name = urdf_text(loader, element_child(element, "texture"), "filename");
    return name && name[0] ? name : NULL;
}

static bool is_definition(struct loader *loader, const struct element *element)
{
    return element_attribute(element_child(element, "color"), "rgba") ||
           texture_of(loader, element);
}

static void note_material(struct robot *robot, const struct element *element)
{
    const char *name = element_attribute(element, "name");
    size_t known = robot->material_names.count;
    if (!name || !name[0] || !is_definition(robot->loader, element) ||
        string_set_add(&robot->material_names, name) < known)
        return;
    robot->materials = memory_reserve(robot->materials, &robot->material_capacity, known + 1,
                                      sizeof *robot->materials);
    robot->materials[known] = (struct named_material){.element = element};
}

void urdf_list_materials(struct robot *robot)
{
    FOR_CHILDREN (element, robot->root, "material")
        note_material(robot, element);
    FOR_CHILDREN (link, robot->root, "link")
        FOR_CHILDREN (visual, link, "visual")
            note_material(robot, element_child(visual, "material"));
}

/* As in RViz, a texture replaces the colour. */
static const struct material *convert(struct loader *loader, const struct element *element)
{
    if (!loader_charge_kept(loader, "", sizeof(struct material)))
        return NULL;
    const char *texture = texture_of(loader, element);
    struct material *material = ARENA_NEW(loader->arena, struct material, 1);
    *material = material_plain(texture);
    double rgba[4] = {1, 1, 1, 1};
    urdf_numbers(loader, element_child(element, "color"), "rgba", rgba, 3, 4);
    bool in_bytes = fmax(rgba[0], fmax(rgba[1], rgba[2])) >= 2;
    if (in_bytes)
        LOADER_WARN(loader, "colours go from 0 to 1; larger ones were taken to go to 255");
    for (int i = 0; i < 3 && !texture; i++)
        material->color[i] = (float)clamp(rgba[i] / (in_bytes ? 255 : 1), 0, 1);
    material->color[3] = (float)clamp(rgba[3] / (rgba[3] >= 2 ? 255 : 1), 0, 1);
    material->alpha_mode = material->color[3] < 1 ? ALPHA_BLEND : ALPHA_OPAQUE;
    if (texture) {
        struct model_image *image = ARENA_NEW(loader->arena, struct model_image, 1);
        image->label = image->reference = arena_strdup(loader->arena, texture);
        material->maps[MAP_COLOR].image = image;
    }
    return material;
}

const struct material *urdf_material(struct robot *robot, const struct element *visual)
{
    struct loader *loader = robot->loader;
    const struct element *element = element_child(visual, "material");
    if (is_definition(loader, element))
        return convert(loader, element);
    const char *name = urdf_text(loader, element, "name");
    size_t place = 0;
    if (!name || !name[0])
        return NULL;
    if (!string_set_find(&robot->material_names, name, &place)) {
        LOADER_WARN(loader, "the material \"%s\" is not defined", name);
        return NULL;
    }
    struct named_material *named = &robot->materials[place];
    if (!named->material)
        named->material = convert(loader, named->element);
    return named->material;
}
