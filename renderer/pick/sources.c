#include "renderer/pick/sources.h"

#include "base/memory.h"
#include "renderer/pick/shares.h"
#include "renderer/pick/surfaces.h"

struct way_to_light {
    struct vec3 direction;
    double distance;
};

static struct way_to_light way_from(const struct layer *layer, const struct job_light *light)
{
    if (light->type == LIGHT_DIRECTIONAL)
        return (struct way_to_light){vec3_scale(VEC3_OF(light->direction), -1), INFINITY};
    struct vec3 path = vec3_sub(VEC3_OF(light->position), layer->position);
    return (struct way_to_light){vec3_normalize(path), vec3_length(path)};
}

/* What geometry has against the light, shadows aside, or NULL. */
static const char *reason_at(const struct layer *layer, const struct job_light *light)
{
    struct way_to_light way = way_from(layer, light);
    if (light->type != LIGHT_DIRECTIONAL && light->range > 0 && way.distance >= light->range)
        return "out of range";
    if (light->type == LIGHT_SPOT &&
        -vec3_dot(way.direction, VEC3_OF(light->direction)) <= cos(radians(light->outer_angle)))
        return "outside the cone";
    bool passes = draw_lobes(layer->hit.draw) & (LOBE_TRANSMISSION | LOBE_DIFFUSE_TRANSMISSION);
    return vec3_dot(way.direction, layer->normal) <= 0 && !passes ? "behind the surface" : NULL;
}

/* The lit layer that reasons are about: the first that the light could reach, or the first. */
static const struct layer *layer_for(const struct layers *layers, const struct job_light *light)
{
    const struct layer *first = NULL;
    for (const struct layer *layer = layers->items; layer < layers->items + layers->count;
         layer++) {
        if (!draw_is_lit(layer->hit.draw))
            continue;
        if (!light || !reason_at(layer, light))
            return layer;
        first = first ? first : layer;
    }
    return first;
}

/* What holds for every source, or NULL. */
static const char *reason_against_all(const struct layers *layers)
{
    if (layer_for(layers, NULL))
        return NULL;
    return !layers->count                            ? "there is no surface"
           : layers->items->hit.draw->shadow_catcher ? "a shadow catcher shows only shadows"
                                                     : "the surface is unlit";
}

/* For a light that nothing is found to keep from the layer. */
static const char *last_reason(const struct layer *layer, const struct job_light *light)
{
    const struct inspection *found = &layer->found;
    bool transmits = draw_lobes(layer->hit.draw) & LOBE_TRANSMISSION;
    float diffuse = (1 - found->metallic[0]) * (transmits ? 1 - found->transmission[0] : 1);
    if (diffuse < 0.01F && found->roughness[0] < 0.3F)
        return "the surface is polished, and mirrors it elsewhere";
    if (layer->hit.draw->surface->mapping == MAPPING_POM_SHADOW)
        return "shadowed by the surface's own relief";
    return light->shadows ? "shadowed: it lies at the edge of a shadow"
                          : "the surface reflects none of it";
}

static bool add_reason(cJSON *entry, const struct picking *picking, const struct layers *layers,
                       const struct job_light *light, struct error *err)
{
    const struct layer *layer = layer_for(layers, light);
    const char *reason = light->intensity == 0 ? "its intensity is 0"
                         : light->color[0] + light->color[1] + light->color[2] == 0
                             ? "its colour is black"
                         : !layer ? reason_against_all(layers)
                                  : reason_at(layer, light);
    const struct draw *blocker = NULL;
    if (layer && !reason && light->shadows) {
        struct way_to_light way = way_from(layer, light);
        if (!layers_find_blocker(picking, layer, way.direction, way.distance, &blocker, err))
            return false;
    }
    if (blocker) {
        char *name = draw_print_name(picking->request, blocker);
        char *text = memory_printf("shadowed by %s", name);
        cJSON_AddStringToObject(entry, "reason", text);
        draw_describe(cJSON_AddObjectToObject(entry, "blocker"), picking->request, blocker);
        free(text);
        free(name);
    } else {
        cJSON_AddStringToObject(entry, "reason",
                                layer && !reason ? last_reason(layer, light) : reason);
    }
    return true;
}

static cJSON *add_entry(cJSON *list, const char *source, struct radiance share)
{
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddItemToArray(list, entry);
    cJSON_AddStringToObject(entry, "source", source);
    cJSON_AddItemToObject(entry, "radiance", json_of_floats(share.rgb, 3));
    return entry;
}

static void name_light(char *name, size_t size, const struct plan_request *request, size_t place)
{
    snprintf(name, size, "lights[%zu]", place);
    const struct scene *scene = request->scene;
    for (size_t i = 0; i < scene->object_count && place >= request->setting->light_count; i++) {
        size_t own = place - request->setting->light_count - scene->objects[i].first_light;
        if (own < scene->objects[i].light_count)
            snprintf(name, size, "objects[%zu].lights[%zu]", i, own);
    }
}

static void add_all_around(cJSON *list, const char *source, struct radiance share, bool is_off,
                           const struct layers *layers)
{
    cJSON *entry = add_entry(list, source, share);
    const char *against = reason_against_all(layers);
    if (radiance_is_black(share))
        cJSON_AddStringToObject(entry, "reason",
                                is_off    ? "its intensity is 0"
                                : against ? against
                                          : "it is black, occluded or not reflected here");
}

static void add_other_sources(cJSON *list, const struct plan_request *request,
                              const struct shares *shares, const struct layers *layers)
{
    if (!radiance_is_black(shares->rest))
        add_entry(list, "other lights", shares->rest);
    if (request->sky)
        add_all_around(list, "environment", shares->environment,
                       request->setting->environment.intensity == 0, layers);
    if (request->setting->ambient.given)
        add_all_around(list, "ambient", shares->ambient, false, layers);
    if (!radiance_is_black(shares->emission))
        add_entry(list, "emission", shares->emission);
    if (!radiance_is_black(shares->background))
        add_entry(list, "background", shares->background);
}

bool sources_describe(cJSON *answer, const struct picking *picking, const struct layers *layers,
                      struct error *err)
{
    const struct plan_request *request = picking->request;
    struct arena arena = {0};
    bool *likely = ARENA_NEW(&arena, bool, request_light_count(request));
    for (size_t i = 0; i < request_light_count(request); i++) {
        const struct layer *layer = layer_for(layers, request_light(request, i));
        likely[i] = layer && !reason_at(layer, request_light(request, i));
    }
    struct shares shares;
    bool ok = shares_measure(&shares, picking, likely, &arena, err);
    cJSON_AddItemToObject(answer, "radiance", json_of_floats(shares.total.rgb, 3));
    cJSON *list = cJSON_AddArrayToObject(answer, "lights");
    for (size_t i = 0; ok && i < request_light_count(request); i++) {
        if (shares.lumped[i])
            continue;
        char name[80];
        name_light(name, sizeof name, request, i);
        cJSON *entry = add_entry(list, name, shares.lights[i]);
        ok = !radiance_is_black(shares.lights[i]) ||
             add_reason(entry, picking, layers, request_light(request, i), err);
    }
    add_other_sources(list, request, &shares, layers);
    arena_release(&arena);
    return ok;
}
