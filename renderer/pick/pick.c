#include "renderer/pick/pick.h"

#include "base/memory.h"
#include "renderer/pick/sources.h"
#include "renderer/pick/surfaces.h"

/* The one in the data channels; failing that, the front one. */
static const struct layer *main_layer(const struct layers *layers, double alpha_threshold)
{
    for (size_t i = 0; i < layers->count; i++)
        if (layers->items[i].alpha >= fmin(alpha_threshold, SOLID_ALPHA))
            return &layers->items[i];
    return layers->count ? layers->items : NULL;
}

static void add_layers(cJSON *answer, const struct picking *picking, const struct layers *layers)
{
    const struct plan_request *request = picking->request;
    layer_describe(answer, request, main_layer(layers, request->job->settings.alpha_threshold));
    cJSON *list = cJSON_AddArrayToObject(answer, "layers");
    for (size_t i = 0; i < layers->count; i++) {
        cJSON *layer = cJSON_CreateObject();
        layer_describe(layer, request, &layers->items[i]);
        cJSON_AddItemToArray(list, layer);
    }
    if (layers->more)
        warnings_add(picking->execution.warnings, "pick lists only the first %d layers",
                     MOST_LAYERS);
}

cJSON *pick_describe(const struct picking *picking, struct error *err)
{
    struct layers *layers = memory_zeroed(1, sizeof *layers);
    cJSON *answer = cJSON_CreateObject();
    cJSON_AddNumberToObject(answer, "x", picking->x);
    cJSON_AddNumberToObject(answer, "y", picking->y);
    bool ok = layers_at_pixel(picking, layers, err);
    add_layers(answer, picking, layers);
    if (!ok || !sources_describe(answer, picking, layers, err)) {
        cJSON_Delete(answer);
        answer = NULL;
    }
    free(layers);
    return answer;
}
