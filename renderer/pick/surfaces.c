#include "renderer/pick/surfaces.h"

#include "base/memory.h"
#include "renderer/assets/meshes/file_order.h"

#include <string.h>

/* NULL unless the object is a model. */
static const struct model_instance *instance_of(const struct scene *scene, const struct draw *draw)
{
    const struct object_frame *frame = &scene->frames[draw->object];
    return frame->model ? &frame->instances[draw->instance] : NULL;
}

/* That of the nearest node that has one, or NULL. */
static const char *node_name(const struct scene *scene, const struct draw *draw)
{
    const struct model_instance *instance = instance_of(scene, draw);
    const struct model_node *nodes = instance ? scene->frames[draw->object].model->nodes : NULL;
    for (int node = instance ? (int)instance->node : -1; node >= 0; node = nodes[node].parent)
        if (nodes[node].name[0])
            return nodes[node].name;
    return NULL;
}

static void add_name(cJSON *json, const char *key, const char *name)
{
    cJSON_AddItemToObject(json, key, name && *name ? cJSON_CreateString(name) : cJSON_CreateNull());
}

static void add_vector(cJSON *json, const char *key, struct vec3 vector)
{
    cJSON_AddItemToObject(json, key,
                          cJSON_CreateDoubleArray((double[]){vector.x, vector.y, vector.z}, 3));
}

void draw_describe(cJSON *json, const struct plan_request *request, const struct draw *draw)
{
    cJSON_AddNumberToObject(json, "object", (double)draw->object);
    add_name(json, "name", request->setting->objects[draw->object].name);
    add_name(json, "node", node_name(request->scene, draw));
}

char *draw_print_name(const struct plan_request *request, const struct draw *draw)
{
    const char *name = request->setting->objects[draw->object].name;
    const char *node = node_name(request->scene, draw);
    struct buffer text = {0};
    buffer_printf(&text, "objects[%zu]", draw->object);
    if (name)
        buffer_printf(&text, " \"%s\"", name);
    if (node)
        buffer_printf(&text, ", node \"%s\"", node);
    buffer_append(&text, "", 1);
    return (char *)text.data;
}

/* The job's material that has the last word on the draw, or NULL. */
static const struct job_material *changes_to(const struct plan_request *request,
                                             const struct draw *draw)
{
    const struct job_object *object = &request->setting->objects[draw->object];
    const struct model_instance *instance = instance_of(request->scene, draw);
    const struct model *model = request->scene->frames[draw->object].model;
    for (int node = instance ? (int)instance->node : -1; node >= 0;
         node = model->nodes[node].is_link ? -1 : model->nodes[node].parent)
        for (size_t i = 0; i < object->part_count; i++)
            if (object->parts[i].material &&
                strcmp(object->parts[i].node, model->nodes[node].name) == 0)
                return object->parts[i].material;
    return object->material;
}

static void add_material_name(cJSON *json, const struct plan_request *request,
                              const struct draw *draw)
{
    const struct job_material *changes = changes_to(request, draw);
    const struct model_instance *instance = instance_of(request->scene, draw);
    const struct model *model = request->scene->frames[draw->object].model;
    const char *name = changes ? changes->name : NULL;
    for (size_t i = 0; !name && instance && i < model->material_count; i++)
        if (model->materials[i].material == instance->material)
            name = model->materials[i].name;
    add_name(json, "name", name);
    add_name(json, "set_by", changes ? changes->path : NULL);
}

static cJSON *describe_factors(const struct draw *draw)
{
#define AS_NAME(kind, name, ...) #name,
    static const char *const names[] = {MATERIAL_FACTORS(AS_NAME)};
#undef AS_NAME
    const struct material *material = &draw->surface->material;
    cJSON *json = cJSON_CreateObject();
    for (enum material_factor factor = 0; factor < FACTOR_COUNT; factor++) {
        const struct material_factor_row *row = &material_factor_rows[factor];
        bool glossy = factor == FACTOR_glossy_color || factor == FACTOR_glossiness;
        if (glossy ? material->specular_glossiness : !row->lobes || row->lobes & draw_lobes(draw))
            cJSON_AddItemToObject(json, names[factor],
                                  json_of_floats(material->factors + row->first, row->count));
    }
    return json;
}

static cJSON *describe_maps(const struct layer *layer)
{
    cJSON *json = cJSON_CreateObject();
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++) {
        const struct texture *texture = layer->hit.draw->surface->textures[slot];
        if (!texture)
            continue;
        cJSON *map = cJSON_AddObjectToObject(json, material_map_rows[slot].name);
        cJSON_AddItemToObject(map, "size",
                              cJSON_CreateIntArray((int[]){texture->width, texture->height}, 2));
        cJSON_AddItemToObject(map, "uv", json_of_floats(layer->found.maps[slot].uv, 2));
        cJSON_AddItemToObject(map, "texel", json_of_floats(layer->found.maps[slot].texel, 4));
    }
    return json;
}

static cJSON *describe_material(const struct plan_request *request, const struct layer *layer)
{
    static const char *const alpha_modes[] = {"opaque", "mask", "blend"};
    const struct draw *draw = layer->hit.draw;
    struct inspection values = layer->found;
    values.alpha[0] = layer->alpha;
    cJSON *json = cJSON_CreateObject();
    add_material_name(json, request, draw);
    cJSON_AddStringToObject(json, "alpha_mode", alpha_modes[draw->surface->material.alpha_mode]);
    cJSON_AddBoolToObject(json, "unlit", !draw_is_lit(draw));
#define X(name, components, lobe)             \
    if (!(lobe) || draw_lobes(draw) & (lobe)) \
        cJSON_AddItemToObject(json, #name, json_of_floats(values.name, components));
    INSPECTED_VALUES(X)
#undef X
    cJSON_AddItemToObject(json, "factors", describe_factors(draw));
    cJSON_AddItemToObject(json, "maps", describe_maps(layer));
    return json;
}

void layer_describe(cJSON *json, const struct plan_request *request, const struct layer *layer)
{
    static const char *const always[] = {"object", "name", "node", "mesh", "triangle", "material"};
    for (size_t i = 0; !layer && i < COUNT_OF(always); i++)
        cJSON_AddNullToObject(json, always[i]);
    if (!layer)
        return;
    const struct draw *draw = layer->hit.draw;
    const struct mesh *mesh = draw->shown->mesh;
    draw_describe(json, request, draw);
    add_name(json, "mesh", draw->geometry->mesh->name);
    size_t number = mesh_number_in_file(mesh, layer->hit.corners.first / layer->hit.corners.count);
    cJSON_AddItemToObject(json, "triangle",
                          mesh->topology == TOPOLOGY_RIBBONS ? cJSON_CreateNull()
                                                             : cJSON_CreateNumber((double)number));
    cJSON_AddNumberToObject(json, "id", draw->id);
    cJSON_AddNumberToObject(json, "label", draw->label);
    cJSON_AddItemToObject(json, "alpha", json_of_floats(&layer->alpha, 1));
    cJSON_AddItemToObject(json, "depth", json_of_floats(&(float){(float)layer->depth}, 1));
    add_vector(json, "position", layer->position);
    add_vector(json, "normal", layer->normal);
    cJSON_AddItemToObject(json, "uv", json_of_floats(layer->found.uv, 2));
    cJSON_AddItemToObject(json, "material", describe_material(request, layer));
}
