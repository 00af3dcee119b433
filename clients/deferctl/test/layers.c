#include "clients/deferctl/test/layers.h"

#include "base/memory.h"
#include "clients/deferctl/session/terminal.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The logarithm of a depth beyond any scene's. */
#define NO_SURFACE 60.0F
/* Enough for an edge through pixel centres to fall either way along its whole length. */
#define WHOLE_EDGE 0.16F

enum storage {
    STORE_PICTURE, /* as it is */
    STORE_SRGB8,   /* as the G-buffer has it */
    STORE_UNIT8,
    STORE_SIGNED8,
    STORE_WHOLE16,
    STORE_FLOAT32, /* each number in the four bytes of one RGBA pixel, the high byte first */
};

/* The stored format alone. What a channel means, and how it is compared, is in its row. */
static const struct {
    enum channel channel;
    enum storage storage;
    float without_lobe;
} layers[] = {
    [LAYER_COLOR] = {CHANNEL_COLOR, STORE_PICTURE},
    [LAYER_ALBEDO] = {CHANNEL_ALBEDO, STORE_SRGB8},
    [LAYER_NORMAL] = {CHANNEL_NORMAL, STORE_SIGNED8},
    [LAYER_DEPTH] = {CHANNEL_DEPTH, STORE_FLOAT32},
    [LAYER_METALLIC] = {CHANNEL_METALLIC, STORE_UNIT8},
    [LAYER_ROUGHNESS] = {CHANNEL_ROUGHNESS, STORE_UNIT8},
    [LAYER_OCCLUSION] = {CHANNEL_OCCLUSION, STORE_UNIT8},
    [LAYER_EMISSION] = {CHANNEL_EMISSION, STORE_FLOAT32},
    [LAYER_ID] = {CHANNEL_ID, STORE_WHOLE16},
    [LAYER_LABEL] = {CHANNEL_LABEL, STORE_WHOLE16},
    {CHANNEL_IOR, STORE_FLOAT32, 1.5F},
    {CHANNEL_SPECULAR, STORE_UNIT8, 1},
    {CHANNEL_SPECULAR_COLOR, STORE_FLOAT32, 1},
    {CHANNEL_TRANSMISSION, STORE_UNIT8},
    {CHANNEL_THICKNESS, STORE_FLOAT32},
    {CHANNEL_ATTENUATION_COLOR, STORE_SRGB8, 1},
    {CHANNEL_ATTENUATION_DISTANCE, STORE_FLOAT32},
    {CHANNEL_DISPERSION, STORE_FLOAT32},
    {CHANNEL_DIFFUSE_TRANSMISSION, STORE_UNIT8},
    {CHANNEL_DIFFUSE_TRANSMISSION_COLOR, STORE_SRGB8, 1},
    {CHANNEL_CLEARCOAT, STORE_UNIT8},
    {CHANNEL_CLEARCOAT_ROUGHNESS, STORE_UNIT8},
    {CHANNEL_CLEARCOAT_NORMAL, STORE_SIGNED8},
    {CHANNEL_SHEEN_COLOR, STORE_SRGB8},
    {CHANNEL_SHEEN_ROUGHNESS, STORE_UNIT8},
    {CHANNEL_IRIDESCENCE, STORE_UNIT8},
    {CHANNEL_IRIDESCENCE_IOR, STORE_FLOAT32, 1.3F},
    {CHANNEL_IRIDESCENCE_THICKNESS, STORE_FLOAT32, 400},
    {CHANNEL_ANISOTROPY, STORE_UNIT8},
    {CHANNEL_ANISOTROPY_DIRECTION, STORE_SIGNED8},
    [LAYER_NODE] = {CHANNEL_ID, STORE_WHOLE16},
};
static_assert(COUNT_OF(layers) == LAYER_COUNT, "each layer has a row");

const struct channel_row *layer_channel(enum layer layer)
{
    return &channel_rows[layers[layer].channel];
}

const char *layer_name(enum layer layer)
{
    return layer == LAYER_NODE ? "node" : layer_channel(layer)->name;
}

struct sensitivity layer_sensitivity(enum layer layer)
{
    const struct channel_row *row = layer_channel(layer);
    if (row->source == SOURCE_PICTURE)
        return color_sensitivity;
    return (struct sensitivity){.rounding = row->compared.rounding,
                                .edge = WHOLE_EDGE,
                                .names = row->values == VALUES_NAMES,
                                .seams = row->compared.seams};
}

/* The stored form, without pixels. */
static struct picture shape_of(enum layer layer, int width, int height, bool opaque)
{
    int components = channel_components(layers[layer].channel);
    switch (layers[layer].storage) {
    case STORE_PICTURE:
        return (struct picture){width, height, opaque ? 3 : 4, 1, NULL};
    case STORE_WHOLE16:
        return (struct picture){width, height, 1, 2, NULL};
    case STORE_FLOAT32:
        return (struct picture){width * components, height, 4, 1, NULL};
    default:
        return (struct picture){width, height, components, 1, NULL};
    }
}

bool layer_fits(enum layer layer, const struct picture *stored, int width, int height)
{
    if (layer == LAYER_COLOR) /* a PNG optimiser may have chosen any type */
        return stored->width == width && stored->height == height;
    struct picture shape = shape_of(layer, width, height, false);
    return stored->width == shape.width && stored->height == shape.height &&
           stored->components == shape.components && stored->sample_bytes == shape.sample_bytes;
}

static float to_srgb(float linear)
{
    return linear <= 0.0031308F ? 12.92F * linear : 1.055F * powf(linear, 1 / 2.4F) - 0.055F;
}

static uint8_t to_byte(float value)
{
    return value > 0 ? value < 255 ? (uint8_t)lrintf(value) : 255 : 0;
}

/* The array of a version 1 .npy file, or nothing if it has another type. */
static struct bytes npy_array(struct bytes npy, const char *type)
{
    static const char magic[] = "\x93NUMPY\x01";
    size_t start = npy.size >= 10 ? 10 + (npy.data[8] | (size_t)npy.data[9] << 8) : SIZE_MAX;
    if (start > npy.size || memcmp(npy.data, magic, sizeof magic) != 0 ||
        !memmem(npy.data, start, type, strlen(type)))
        return (struct bytes){0};
    return (struct bytes){npy.data + start, npy.size - start};
}

static void store_bytes(enum storage storage, struct bytes floats, uint8_t *to)
{
    for (size_t i = 0; i < floats.size / sizeof(float); i++) {
        float value;
        memcpy(&value, floats.data + i * sizeof value, sizeof value);
        to[i] = to_byte(storage == STORE_SIGNED8 ? 127 * value + 127
                        : storage == STORE_SRGB8 ? 255 * to_srgb(value)
                                                 : 255 * value);
    }
}

/* `array` has little-endian items of so many bytes. */
static struct picture store(enum layer layer, struct picture shape, struct bytes array, size_t item)
{
    struct picture stored =
        picture_create(shape.width, shape.height, shape.components, shape.sample_bytes);
    if (picture_bytes(&stored) == array.size)
        for (size_t i = 0; i < array.size; i++)
            stored.data[i] = array.data[i ^ (item - 1)]; /* to big-endian */
    else
        store_bytes(layers[layer].storage, array, stored.data);
    return stored;
}

struct picture layer_without_lobe(enum layer layer, const struct picture *depth)
{
    size_t components = (size_t)channel_components(layers[layer].channel);
    size_t count = (size_t)depth->width * depth->height * components;
    float *values = memory_zeroed(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        if (depth->data[i / components * 4]) /* the high byte of a depth */
            values[i] = layers[layer].without_lobe;
    struct picture stored =
        store(layer, shape_of(layer, depth->width, depth->height, false),
              (struct bytes){(uint8_t *)values, count * sizeof *values}, sizeof *values);
    free(values);
    return stored;
}

bool layer_from_npy(enum layer layer, struct bytes npy, int width, int height,
                    struct picture *stored, struct error *err)
{
    enum storage storage = layers[layer].storage;
    size_t item = storage == STORE_PICTURE ? 1 : storage == STORE_WHOLE16 ? 2 : 4;
    struct bytes array = npy_array(npy, item == 1 ? "u1'" : item == 2 ? "'<u2'" : "'<f4'");
    size_t pixels = (size_t)width * height;
    bool opaque = storage == STORE_PICTURE && array.size == 3 * pixels;
    if (!opaque && array.size != pixels * channel_components(layers[layer].channel) * item)
        return FAIL(err, ERROR_LOCAL, "the server's %s has the wrong type or size",
                    layer_name(layer));
    *stored = store(layer, shape_of(layer, width, height, opaque), array, item);
    return true;
}

static float comparable(enum layer layer, const struct picture *stored, size_t index)
{
    if (layers[layer].storage != STORE_FLOAT32) {
        float sample = (float)picture_sample(stored, index);
        return layers[layer].storage == STORE_WHOLE16   ? sample
               : layers[layer].storage == STORE_SIGNED8 ? sample / 127 - 1
                                                        : sample / 255;
    }
    const uint8_t *at = stored->data + 4 * index;
    uint32_t bits = (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
    float value;
    memcpy(&value, &bits, sizeof value);
    bool present = value > 0 && isfinite(value);
    if (layer_channel(layer)->values == VALUES_METRES)
        return present ? logf(value) : NO_SURFACE;
    /* sRGB up to 1, and from there equal steps for equal ratios. */
    return !present ? 0 : value <= 1 ? to_srgb(value) : 1 + 0.44F * logf(value);
}

struct plane layer_plane(enum layer layer, const struct picture *stored)
{
    if (layer == LAYER_COLOR)
        return plane_of_colors(stored);
    int components = channel_components(layers[layer].channel);
    int width = stored->width / (layers[layer].storage == STORE_FLOAT32 ? components : 1);
    struct plane plane = plane_create(width, stored->height, components);
    for (size_t i = 0; i < (size_t)width * plane.height * components; i++)
        plane.values[i] = comparable(layer, stored, i);
    return plane;
}

static size_t pixel_count(const struct plane *plane)
{
    return (size_t)plane->width * plane->height;
}

static void draw_pixel(enum layer layer, const float *value, float near, float far, uint8_t rgb[3])
{
    const struct channel_row *row = layer_channel(layer);
    for (int c = 0; c < 3; c++) {
        float shown = value[row->letters ? c : 0];
        if (layer == LAYER_COLOR)
            shown += 1 - value[3];
        else if (row->look == LOOK_DIRECTION)
            shown = (shown + 1) / 2;
        else if (row->values == VALUES_METRES)
            shown = shown == NO_SURFACE ? 0 : 1 - 0.8F * (shown - near) / fmaxf(far - near, 1e-6F);
        else if (row->look == LOOK_HIGH_BRIGHT)
            shown /= fmaxf(far, 1e-6F);
        else if (row->look == LOOK_FALSE_COLOR) /* Knuth's multiplicative hash */
            shown = (float)((uint64_t)shown * 2654435761U >> (8 * c + 8) & 255) / 255;
        rgb[c] = to_byte(255 * shown);
    }
}

void layer_draw(enum layer layer, const struct plane planes[2], struct picture drawn[2])
{
    float near = INFINITY, far = -INFINITY;
    const struct channel_row *row = layer_channel(layer);
    bool ranged = row->values == VALUES_METRES || row->look == LOOK_HIGH_BRIGHT;
    for (int side = 0; side < 2 && ranged; side++) {
        for (size_t i = 0; i < pixel_count(&planes[side]); i++) {
            float depth = planes[side].values[i];
            near = fminf(near, depth);
            far = depth == NO_SURFACE ? far : fmaxf(far, depth);
        }
    }
    for (int side = 0; side < 2; side++) {
        const struct plane *plane = &planes[side];
        drawn[side] = picture_create(plane->width, plane->height, 3, 1);
        for (size_t i = 0; i < pixel_count(plane); i++)
            draw_pixel(layer, plane->values + i * plane->components, near, far,
                       drawn[side].data + 3 * i);
    }
}
