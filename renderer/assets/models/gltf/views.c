#include "renderer/assets/models/gltf/views.h"

#include "renderer/assets/models/gltf/buffers.h"
#include "renderer/assets/models/gltf/json.h"
#include "renderer/assets/models/gltf/meshopt.h"

struct gltf_view *gltf_view(struct gltf *gltf, const struct item *item)
{
    int index = gltf_index(gltf, item, "bufferView", &gltf->views);
    if (index == GLTF_NONE)
        return NULL;
    if (gltf->views.results[index])
        return gltf->views.results[index];
    struct gltf_view *view = ARENA_NEW(&gltf->loader->scratch, struct gltf_view, 1);
    view->item = gltf_list_item(&gltf->views, index);
    view->size = gltf_size(gltf, &view->item, "byteLength", 0);
    view->stride = gltf_size(gltf, &view->item, "byteStride", 0);
    if (view->stride > 252)
        (void)GLTF_FAIL(gltf, &view->item, "byteStride is %zu; at most 252 is allowed",
                        view->stride);
    struct bytes range;
    if (!gltf_extension(gltf, &view->item, "EXT_meshopt_compression").json &&
        gltf_buffer_range(gltf, &view->item, &range))
        view->data = range.data;
    return gltf_ok(gltf) ? (gltf->views.results[index] = view) : NULL;
}

const uint8_t *gltf_view_data(struct gltf *gltf, struct gltf_view *view)
{
    if (!view->data) {
        struct item meshopt = gltf_extension(gltf, &view->item, "EXT_meshopt_compression");
        view->data = gltf_meshopt_decode(gltf, &view->item, view->size, &meshopt);
    }
    return view->data;
}
