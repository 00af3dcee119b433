#include "renderer/assets/images/ktx2/vulkan.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

static const struct vulkan_format formats[] = {
    {9, 15, 1, 1, .coding = VULKAN_UNORM},
    {16, 22, 2, 1, .coding = VULKAN_UNORM},
    {23, 29, 3, 1, .coding = VULKAN_UNORM},
    {30, 36, 3, 1, .blue_first = true},
    {37, 43, 4, 1, .coding = VULKAN_UNORM},
    {44, 50, 4, 1, .blue_first = true},
    {51, 57, 4, 1, .coding = VULKAN_UNORM},
    {70, 70, 1, 2, .coding = VULKAN_UNORM},
    {77, 77, 2, 2, .coding = VULKAN_UNORM},
    {84, 84, 3, 2, .coding = VULKAN_UNORM},
    {91, 91, 4, 2, .coding = VULKAN_UNORM},
    {76, 76, 1, 2, .coding = VULKAN_FLOAT},
    {83, 83, 2, 2, .coding = VULKAN_FLOAT},
    {90, 90, 3, 2, .coding = VULKAN_FLOAT},
    {97, 97, 4, 2, .coding = VULKAN_FLOAT},
    {100, 100, 1, 4, .coding = VULKAN_FLOAT},
    {103, 103, 2, 4, .coding = VULKAN_FLOAT},
    {106, 106, 3, 4, .coding = VULKAN_FLOAT},
    {109, 109, 4, 4, .coding = VULKAN_FLOAT},
    {122, 122, 1, 4, .coding = VULKAN_B10G11R11},
    {123, 123, 1, 4, .coding = VULKAN_E5B9G9R9},
    {131, 132, .blocks = BC1, .opaque = true},
    {133, 134, .blocks = BC1},
    {135, 136, .blocks = BC2},
    {137, 138, .blocks = BC3},
    {139, 139, .blocks = BC4},
    {140, 140, .blocks = BC4, .is_signed = true},
    {141, 141, .blocks = BC5},
    {142, 142, .blocks = BC5, .is_signed = true},
    {145, 146, .blocks = BC7},
};

const struct vulkan_format *vulkan_find_format(uint32_t number)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (number == formats[i].number || number == formats[i].twin)
            return &formats[i];
    return NULL;
}

size_t vulkan_image_bytes(const struct vulkan_format *format, int width, int height)
{
    if (format->blocks)
        return image_block_count(width, height) * bcn_block_bytes(format->blocks);
    return (size_t)width * height * format->components * format->component_bytes;
}

static void decode_whole_numbers(const struct vulkan_format *format, const uint8_t *data,
                                 size_t count, struct decoded *out)
{
    size_t bytes = format->component_bytes;
    for (size_t i = 0; i < count; i++) {
        unsigned texel[4] = {0, 0, 0, 65535};
        for (int c = 0; c < format->components; c++, data += bytes)
            texel[format->blue_first && c < 3 ? 2 - c : c] = data[0] | data[bytes - 1] << 8;
        if (format->components == 1)
            texel[1] = texel[2] = texel[0];
        for (int c = 0; c < 4; c++)
            if (out->type == SAMPLES_RGBA16)
                ((uint16_t *)out->pixels)[4 * i + c] = (uint16_t)texel[c];
            else
                ((uint8_t *)out->pixels)[4 * i + c] = (uint8_t)((texel[c] + 128) / 257);
    }
}

/* One without a sign, and with five bits of exponent. */
static float small_float(uint32_t bits, int mantissa_bits)
{
    int one = 1 << mantissa_bits, mantissa = (int)(bits & (one - 1));
    int exponent = (int)(bits >> mantissa_bits & 31);
    if (exponent == 31)
        return mantissa ? NAN : INFINITY;
    return ldexpf((float)(exponent ? one + mantissa : 2 * mantissa), exponent - 15 - mantissa_bits);
}

static float float_component(const struct vulkan_format *format, const uint8_t *texel, int c)
{
    size_t bytes = format->component_bytes, place = format->components == 1 ? 0 : c;
    if (place >= (size_t)format->components)
        return 0;
    uint32_t bits = (uint32_t)image_little_endian(texel + place * bytes, bytes);
    if (format->coding == VULKAN_B10G11R11)
        return small_float(bits >> 11 * c, c == 2 ? 5 : 6);
    if (format->coding == VULKAN_E5B9G9R9)
        return ldexpf((float)(bits >> 9 * c & 511), (int)(bits >> 27) - 24);
    if (bytes == 2)
        return bits >> 15 ? 0 : small_float(bits, 10);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

void vulkan_decode(const struct vulkan_format *format, const uint8_t *data, bool keep_16_bits,
                   struct decoded *out)
{
    size_t count = (size_t)out->width * out->height;
    if (format->coding != VULKAN_UNORM) {
        out->type = SAMPLES_RGB_FLOAT;
        float *value = out->pixels = image_allocate(out->width, out->height, 3 * sizeof(float));
        for (size_t i = 0; i < count; i++, data += vulkan_image_bytes(format, 1, 1))
            for (int c = 0; c < 3; c++)
                *value++ = float_component(format, data, c);
        image_keep_to_light(out);
        return;
    }
    bool deep = keep_16_bits && format->component_bytes == 2;
    out->type = deep ? SAMPLES_RGBA16 : SAMPLES_RGBA8;
    out->pixels = image_allocate(out->width, out->height, deep ? 8 : 4);
    if (format->blocks)
        bcn_decode(out, data, format->blocks, format->is_signed);
    else
        decode_whole_numbers(format, data, count, out);
    for (size_t i = 0; format->opaque && i < count; i++)
        ((uint8_t *)out->pixels)[4 * i + 3] = 255;
}
