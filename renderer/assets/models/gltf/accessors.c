#include "renderer/assets/models/gltf/accessors.h"

#include "renderer/assets/models/gltf/json.h"
#include "renderer/assets/models/gltf/views.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "glTF's numbers are read in place");

enum {
    TYPE_BYTE = 5120,
    TYPE_UNSIGNED_BYTE = 5121,
    TYPE_SHORT = 5122,
    TYPE_UNSIGNED_SHORT = 5123,
    TYPE_UNSIGNED_INT = 5125,
    TYPE_FLOAT = 5126,
};

/* Nothing in glTF takes a MAT2 or a MAT3, so their padded columns need no reading. */
static const char *const type_names[] = {"SCALAR", "VEC2", "VEC3", "VEC4",
                                         "MAT2",   "MAT3", "MAT4", NULL};
static const int type_components[] = {1, 2, 3, 4, 0, 0, 16};

static size_t component_bytes(size_t type)
{
    switch (type) {
    case TYPE_BYTE:
    case TYPE_UNSIGNED_BYTE:
        return 1;
    case TYPE_SHORT:
    case TYPE_UNSIGNED_SHORT:
        return 2;
    case TYPE_UNSIGNED_INT:
    case TYPE_FLOAT:
        return 4;
    default:
        return 0;
    }
}

static bool is_unsigned(size_t type)
{
    return type == TYPE_UNSIGNED_BYTE || type == TYPE_UNSIGNED_SHORT || type == TYPE_UNSIGNED_INT;
}

static size_t element_bytes(const struct accessor *accessor)
{
    return accessor->components * component_bytes(accessor->component_type);
}

static uint32_t read_unsigned(const uint8_t *at, int type)
{
    if (type == TYPE_UNSIGNED_BYTE)
        return at[0];
    if (type == TYPE_UNSIGNED_SHORT)
        return at[0] | at[1] << 8;
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static float read_float(const uint8_t *at, int type, bool normalized)
{
    float value, largest;
    switch (type) {
    case TYPE_FLOAT:
        memcpy(&value, at, sizeof value);
        return value;
    case TYPE_BYTE:
        value = (int8_t)at[0];
        largest = INT8_MAX;
        break;
    case TYPE_SHORT:
        value = (int16_t)read_unsigned(at, TYPE_UNSIGNED_SHORT);
        largest = INT16_MAX;
        break;
    default:
        value = (float)read_unsigned(at, type);
        largest = (float)((1ULL << 8 * component_bytes(type)) - 1);
    }
    return !normalized ? value : value < -largest ? -1 : value / largest;
}

static bool check_fits(struct gltf *gltf, const struct item *item, const struct gltf_view *view,
                       double end)
{
    if (end > (double)view->size)
        return GLTF_FAIL(gltf, item, "ends at byte %.0f, but %s has %zu", end, view->item.place,
                         view->size);
    return true;
}

static bool describe(struct gltf *gltf, struct accessor *accessor)
{
    const struct item *item = &accessor->item;
    size_t type = gltf_size(gltf, item, "componentType", 0);
    accessor->components = type_components[gltf_choice(gltf, item, "type", type_names)];
    accessor->count = gltf_size(gltf, item, "count", 0);
    accessor->offset = gltf_size(gltf, item, "byteOffset", 0);
    accessor->normalized = gltf_bool(gltf, item, "normalized");
    accessor->view = gltf_view(gltf, item);
    if (!gltf_require(gltf, item, "componentType") || !gltf_require(gltf, item, "type") ||
        !gltf_require(gltf, item, "count"))
        return false;
    if (!component_bytes(type))
        return GLTF_FAIL(gltf, item, "componentType has the unknown value %zu", type);
    accessor->component_type = (int)type;
    size_t bytes = element_bytes(accessor);
    accessor->stride = accessor->view && accessor->view->stride ? accessor->view->stride : bytes;
    if (accessor->stride < bytes)
        return GLTF_FAIL(gltf, item, "an element has %zu bytes, but its view's byteStride is %zu",
                         bytes, accessor->stride);
    double end = (double)accessor->offset +
                 (accessor->count ? (double)((accessor->count - 1) * accessor->stride + bytes) : 0);
    if (accessor->view && !check_fits(gltf, item, accessor->view, end))
        return false;
    if (accessor->count > INT32_MAX)
        return LOADER_FAIL(gltf->loader, ERROR_LIMIT, item->place,
                           "has %zu elements; the limit is %d", accessor->count, INT32_MAX);
    return true;
}

struct accessor *gltf_accessor(struct gltf *gltf, const struct item *item, const char *key,
                               int types)
{
    int index = gltf_index(gltf, item, key, &gltf->accessors);
    if (index == GLTF_NONE)
        return NULL;
    struct accessor *accessor = gltf->accessors.results[index];
    if (!accessor) {
        accessor = ARENA_NEW(&gltf->loader->scratch, struct accessor, 1);
        accessor->item = gltf_list_item(&gltf->accessors, index);
        if (!describe(gltf, accessor))
            return NULL;
        gltf->accessors.results[index] = accessor;
    }
    if (types & 1 << accessor->components)
        return accessor;
    (void)GLTF_FAIL(gltf, item, "%s cannot be %s, whose type is %s", key, accessor->item.place,
                    gltf_string(gltf, &accessor->item, "type", ""));
    return NULL;
}

/* The packed array that a sparse accessor's `indices` or `values` names. */
static const uint8_t *sparse_array(struct gltf *gltf, const struct item *item, size_t bytes)
{
    struct gltf_view *view = gltf_view(gltf, item);
    size_t offset = gltf_size(gltf, item, "byteOffset", 0);
    if (!gltf_require(gltf, item, "bufferView") ||
        !check_fits(gltf, item, view, (double)(offset + bytes)))
        return NULL;
    const uint8_t *data = gltf_view_data(gltf, view);
    return data ? data + offset : NULL;
}

/* Converts one element into place `index` of `values`: floats, or else indices. */
static void store(const struct accessor *accessor, const uint8_t *element, void *values,
                  size_t index, bool as_floats)
{
    int type = accessor->component_type;
    if (!as_floats) {
        ((uint32_t *)values)[index] = read_unsigned(element, type);
        return;
    }
    float *vertex = (float *)values + index * accessor->components;
    for (int c = 0; c < accessor->components; c++)
        vertex[c] = read_float(element + c * component_bytes(type), type, accessor->normalized);
}

static bool apply_sparse(struct gltf *gltf, const struct accessor *accessor, void *values,
                         bool as_floats)
{
    struct item sparse = gltf_object(gltf, &accessor->item, "sparse");
    if (!sparse.json)
        return gltf_ok(gltf);
    struct item index_item = gltf_object(gltf, &sparse, "indices");
    struct item value_item = gltf_object(gltf, &sparse, "values");
    size_t count = gltf_size(gltf, &sparse, "count", 0);
    size_t type = gltf_size(gltf, &index_item, "componentType", 0);
    if (!gltf_require(gltf, &sparse, "count") || !gltf_require(gltf, &sparse, "indices") ||
        !gltf_require(gltf, &sparse, "values"))
        return false;
    if (!is_unsigned(type))
        return GLTF_FAIL(gltf, &index_item, "componentType must be an unsigned integer");
    if (count > accessor->count)
        return GLTF_FAIL(gltf, &sparse, "replaces %zu of %zu elements", count, accessor->count);
    const uint8_t *indices = sparse_array(gltf, &index_item, count * component_bytes(type));
    const uint8_t *elements = sparse_array(gltf, &value_item, count * element_bytes(accessor));
    if (!indices || !elements)
        return false;
    for (size_t i = 0; i < count; i++) {
        size_t index = read_unsigned(indices + i * component_bytes(type), (int)type);
        if (index >= accessor->count)
            return GLTF_FAIL(gltf, &sparse, "index %zu is out of range: there are %zu elements",
                             index, accessor->count);
        store(accessor, elements + i * element_bytes(accessor), values, index, as_floats);
    }
    return true;
}

/* `values` starts as zeros, which is what an accessor with no view holds. */
static bool decode(struct gltf *gltf, const struct accessor *accessor, void *values, bool as_floats)
{
    if (accessor->view) {
        const uint8_t *data = gltf_view_data(gltf, accessor->view);
        if (!data)
            return false;
        for (size_t i = 0; i < accessor->count; i++)
            store(accessor, data + accessor->offset + i * accessor->stride, values, i, as_floats);
    }
    return apply_sparse(gltf, accessor, values, as_floats);
}

static double float_bytes(const struct accessor *accessor)
{
    return (double)(accessor->count * accessor->components * sizeof(float));
}

struct stream gltf_accessor_stream(struct gltf *gltf, struct accessor *accessor)
{
    if (accessor->decoded.data)
        return accessor->decoded;
    if (accessor->component_type == TYPE_FLOAT && accessor->view &&
        !gltf_field(&accessor->item, "sparse")) {
        const uint8_t *data = gltf_view_data(gltf, accessor->view);
        if (data)
            accessor->decoded =
                (struct stream){data + accessor->offset, accessor->stride, accessor->components};
    } else if (loader_charge_scratch(gltf->loader, accessor->item.place, float_bytes(accessor))) {
        size_t count = accessor->count * accessor->components;
        float *values = ARENA_NEW(&gltf->loader->scratch, float, count);
        if (decode(gltf, accessor, values, true))
            accessor->decoded = stream_of(values, accessor->components);
    }
    return accessor->decoded;
}

const float *gltf_accessor_keep(struct gltf *gltf, struct accessor *accessor)
{
    if (accessor->kept ||
        !loader_charge_kept(gltf->loader, accessor->item.place, float_bytes(accessor)))
        return accessor->kept;
    size_t count = accessor->count * accessor->components;
    float *values = ARENA_NEW(gltf->loader->arena, float, count);
    if (!decode(gltf, accessor, values, true))
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i])) {
            (void)GLTF_FAIL(gltf, &accessor->item, "element %zu is not finite",
                            i / accessor->components);
            return NULL;
        }
    return accessor->kept = values;
}

bool gltf_accessor_indices(struct gltf *gltf, const struct accessor *accessor, uint32_t *indices)
{
    if (!is_unsigned(accessor->component_type))
        return GLTF_FAIL(gltf, &accessor->item, "indices must be unsigned integers");
    return decode(gltf, accessor, indices, false);
}
