#include "renderer/assets/models/urdf/materials.h"

#include "base/memory.h"

#include <stdlib.h>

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

/* Frees the key. The first element with it counts. */
static struct known_paint *remember(struct robot *robot, char *key, const struct element *element)
{
    size_t known = robot->paint_keys.count, place = string_set_add(&robot->paint_keys, key);
    free(key);
    robot->paints =
        memory_reserve(robot->paints, &robot->paint_capacity, place + 1, sizeof *robot->paints);
    if (place == known)
        robot->paints[place] = (struct known_paint){.element = element};
    return &robot->paints[place];
}

static void note_material(struct robot *robot, const struct element *element)
{
    const char *name = element_attribute(element, "name");
    if (name && name[0] && is_definition(robot->loader, element))
        remember(robot, memory_printf("%s", name), element);
}

void urdf_list_materials(struct robot *robot)
{
    FOR_CHILDREN (element, robot->root, "material")
        note_material(robot, element);
    FOR_CHILDREN (link, robot->root, "link")
        FOR_CHILDREN (visual, link, "visual")
            note_material(robot, element_child(visual, "material"));
}

static const struct paint *paint_of(struct loader *loader, const char *name,
                                    const struct material *material)
{
    struct paint *paint = ARENA_NEW(loader->arena, struct paint, 1);
    *paint = (struct paint){name, *material, *material};
    paint->of_shapes.double_sided = false;
    return paint;
}

const struct paint *urdf_plain_paint(struct loader *loader)
{
    struct material grey = material_plain(false);
    return paint_of(loader, NULL, &grey);
}

/* As in RViz, a texture replaces the colour. */
static const struct paint *convert(struct loader *loader, const struct element *element)
{
    if (!loader_charge_kept(loader, "", sizeof(struct paint)))
        return NULL;
    const char *texture = texture_of(loader, element);
    struct material material = material_plain(texture);
    double rgba[4] = {1, 1, 1, 1};
    urdf_numbers(loader, element_child(element, "color"), "rgba", rgba, 3, 4);
    bool in_bytes = fmax(rgba[0], fmax(rgba[1], rgba[2])) >= 2;
    if (in_bytes)
        LOADER_WARN(loader, "colours go from 0 to 1; larger ones were taken to go to 255");
    for (int i = 0; i < 3 && !texture; i++)
        material.color[i] = (float)clamp(rgba[i] / (in_bytes ? 255 : 1), 0, 1);
    material.color[3] = (float)clamp(rgba[3] / (rgba[3] >= 2 ? 255 : 1), 0, 1);
    material.alpha_mode = material.color[3] < 1 ? ALPHA_BLEND : ALPHA_OPAQUE;
    if (texture) {
        struct model_image *image = ARENA_NEW(loader->arena, struct model_image, 1);
        image->label = image->reference = arena_strdup(loader->arena, texture);
        material.maps[MAP_COLOR].image = image;
    }
    const char *name = element_attribute(element, "name");
    return paint_of(loader, arena_strdup(loader->arena, name ? name : ""), &material);
}

/* XML has no such control character, so no name is equal to it. */
static char *key_of_definition(const struct element *element)
{
    const char *name = element_attribute(element, "name");
    const char *rgba = element_attribute(element_child(element, "color"), "rgba");
    const char *texture = element_attribute(element_child(element, "texture"), "filename");
    return memory_printf("%s\1%s\1%s", name ? name : "", rgba ? rgba : "", texture ? texture : "");
}

const struct paint *urdf_paint(struct robot *robot, const struct element *visual)
{
    struct loader *loader = robot->loader;
    const struct element *element = element_child(visual, "material");
    const char *name = urdf_text(loader, element, "name");
    size_t place = 0;
    if (!is_definition(loader, element)) {
        if (!name || !name[0])
            return NULL;
        if (!string_set_find(&robot->paint_keys, name, &place)) {
            LOADER_WARN(loader, "the material \"%s\" is not defined", name);
            return NULL;
        }
        element = robot->paints[place].element;
    }
    struct known_paint *known = remember(robot, key_of_definition(element), element);
    if (!known->paint)
        known->paint = convert(loader, element);
    return known->paint;
}
