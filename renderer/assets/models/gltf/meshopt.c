#include "renderer/assets/models/gltf/meshopt.h"

#include "renderer/assets/models/gltf/buffers.h"
#include "renderer/assets/models/gltf/json.h"

#include <meshoptimizer.h>

enum mode { MODE_ATTRIBUTES, MODE_TRIANGLES, MODE_INDICES };
enum filter { FILTER_NONE, FILTER_OCTAHEDRAL, FILTER_QUATERNION, FILTER_EXPONENTIAL };

static const char *const mode_names[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
static const char *const filter_names[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};

static int (*const decoders[])(void *, size_t, size_t, const unsigned char *, size_t) = {
    [MODE_ATTRIBUTES] = meshopt_decodeVertexBuffer,
    [MODE_TRIANGLES] = meshopt_decodeIndexBuffer,
    [MODE_INDICES] = meshopt_decodeIndexSequence,
};

static void (*const filters[])(void *, size_t, size_t) = {
    [FILTER_OCTAHEDRAL] = meshopt_decodeFilterOct,
    [FILTER_QUATERNION] = meshopt_decodeFilterQuat,
    [FILTER_EXPONENTIAL] = meshopt_decodeFilterExp,
};

/* The library asserts this. */
static bool is_allowed(enum mode mode, enum filter filter, size_t count, size_t stride)
{
    if (mode != MODE_ATTRIBUTES)
        return filter == FILTER_NONE && (stride == 2 || stride == 4) &&
               (mode != MODE_TRIANGLES || count % 3 == 0);
    if (filter == FILTER_OCTAHEDRAL)
        return stride == 4 || stride == 8;
    if (filter == FILTER_QUATERNION)
        return stride == 8;
    return stride > 0 && stride <= 256 && stride % 4 == 0;
}

const uint8_t *gltf_meshopt_decode(struct gltf *gltf, const struct item *view, size_t size,
                                   const struct item *extension)
{
    size_t count = gltf_size(gltf, extension, "count", 0);
    size_t stride = gltf_size(gltf, extension, "byteStride", 0);
    enum mode mode = gltf_choice(gltf, extension, "mode", mode_names);
    enum filter filter = gltf_choice(gltf, extension, "filter", filter_names);
    if (!is_allowed(mode, filter, count, stride))
        (void)GLTF_FAIL(gltf, extension,
                        "mode %s and filter %s do not allow %zu elements of %zu bytes",
                        mode_names[mode], filter_names[filter], count, stride);
    else if (count * stride != size)
        (void)GLTF_FAIL(gltf, extension,
                        "count times byteStride is %zu, but the view has %zu bytes", count * stride,
                        size);
    struct bytes source;
    if (!gltf_buffer_range(gltf, extension, &source) ||
        !loader_charge_scratch(gltf->loader, view->place, (double)size))
        return NULL;
    uint8_t *data = arena_alloc(&gltf->loader->scratch, count, stride);
    if (decoders[mode](data, count, stride, source.data, source.size) != 0) {
        (void)GLTF_FAIL(gltf, extension, "the compressed data is damaged");
        return NULL;
    }
    if (filter != FILTER_NONE)
        filters[filter](data, count, stride);
    return data;
}
