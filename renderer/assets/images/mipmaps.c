/* Halving images with a box filter. Alpha is averaged like any component and weighs nothing: glTF
 * wants the colour under alpha 0 shown where a material is opaque, and the others premultiply. */
#include "base/simd.h"
#include "base/srgb.h"
#include "renderer/assets/images/codec.h"
#include "renderer/assets/images/image.h"

/* The usual case, with even sides and bytes: each pixel is the mean of four. */

VECTORIZED static void halve_data_row(const uint8_t *upper, const uint8_t *lower, size_t width,
                                      uint8_t *out)
{
    size_t x = 0;
    for (; x + 2 <= width; x += 2) {
        u16x8 a = (u16x8)u8x16_load(upper + 8 * x), b = (u16x8)u8x16_load(lower + 8 * x);
        u16x8 even = (a & 255) + (b & 255), odd = (a >> 8) + (b >> 8);
        even += __builtin_shufflevector(even, even, 2, 3, 0, 1, 6, 7, 4, 5) + 2;
        odd += __builtin_shufflevector(odd, odd, 2, 3, 0, 1, 6, 7, 4, 5) + 2;
        i32x4 means = (i32x4)(even >> 2 | odd >> 2 << 8);
        means = __builtin_shufflevector(means, means, 0, 2, 0, 2);
        memcpy(out + 4 * x, &means, 8);
    }
    for (size_t c = 0, i = 8 * x; x < width && c < 4; c++, i++)
        out[4 * x + c] = (uint8_t)((upper[i] + upper[i + 4] + lower[i] + lower[i + 4] + 2) / 4);
}

static void halve_color_row(const uint8_t *upper, const uint8_t *lower, size_t width,
                            uint8_t *restrict out)
{
    const struct srgb_tables *srgb = srgb_tables();
    const uint16_t *linear = srgb->to_linear;
    for (size_t x = 0; x < width; x++, upper += 8, lower += 8, out += 4) {
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++) {
            unsigned sum =
                linear[upper[c]] + linear[upper[c + 4]] + linear[lower[c]] + linear[lower[c + 4]];
            out[c] = srgb->from_linear[(sum + 2) / 4];
        }
        out[3] = (uint8_t)((upper[3] + upper[7] + lower[3] + lower[7] + 2U) / 4);
    }
}

static void halve_even_bytes(const struct image *image, const struct image *half)
{
    size_t width = half->width, stride = 8 * width;
    for (size_t y = 0; y < (size_t)half->height; y++) {
        const uint8_t *upper = (const uint8_t *)image->pixels + 2 * y * stride;
        uint8_t *out = (uint8_t *)half->pixels + 4 * y * width;
        if (image->format == IMAGE_SRGB_ALPHA8)
            halve_color_row(upper, upper + stride, width, out);
        else
            halve_data_row(upper, upper + stride, width, out);
    }
}

/* Every other case. */

struct footprint {
    int count;
    float weights[3];
};

/* How much of the pixels from 2 * place on lies under one of the half. Along an odd side that is
 * more than two, or the image would shift. */
static struct footprint footprint_of(int place, int side)
{
    if (side == 1)
        return (struct footprint){1, {1}};
    if (side % 2 == 0)
        return (struct footprint){2, {0.5F, 0.5F}};
    int half = side / 2;
    float share = 1 / (float)side;
    return (struct footprint){3, {(half - place) * share, half * share, (place + 1) * share}};
}

static f32x4 load_linear(const struct image *image, size_t index, const struct srgb_tables *srgb)
{
    const float *numbers = image->pixels;
    if (image->format == IMAGE_GREY_FLOAT)
        return (f32x4){numbers[index]};
    if (image->format == IMAGE_RGB_FLOAT)
        return (f32x4){numbers[3 * index], numbers[3 * index + 1], numbers[3 * index + 2]};
    const uint8_t *bytes = (const uint8_t *)image->pixels + 4 * index;
    const uint16_t *linear = srgb->to_linear;
    if (image->format == IMAGE_RGBA8)
        return (f32x4){bytes[0], bytes[1], bytes[2], bytes[3]};
    return (f32x4){linear[bytes[0]], linear[bytes[1]], linear[bytes[2]], bytes[3]};
}

static void store_linear(const struct image *image, size_t index, f32x4 value,
                         const struct srgb_tables *srgb)
{
    size_t size = image_pixel_bytes(image->format);
    uint8_t *out = (uint8_t *)image->pixels + index * size;
    if (image->format == IMAGE_GREY_FLOAT || image->format == IMAGE_RGB_FLOAT) {
        memcpy(out, &value, size);
        return;
    }
    i32x4 whole = __builtin_convertvector(value + 0.5F, i32x4);
    for (int c = 0; c < 4; c++)
        out[c] = image->format == IMAGE_SRGB_ALPHA8 && c < 3 ? srgb->from_linear[whole[c]]
                                                             : (uint8_t)whole[c];
}

static void halve_any(const struct image *image, const struct image *half)
{
    const struct srgb_tables *srgb = srgb_tables();
    for (int y = 0; y < half->height; y++) {
        struct footprint down = footprint_of(y, image->height);
        for (int x = 0; x < half->width; x++) {
            struct footprint across = footprint_of(x, image->width);
            f32x4 sum = {0};
            for (int j = 0; j < down.count; j++)
                for (int i = 0; i < across.count; i++) {
                    size_t index = (size_t)(2 * y + j) * image->width + (2 * x + i);
                    sum += load_linear(image, index, srgb) * (down.weights[j] * across.weights[i]);
                }
            store_linear(half, (size_t)y * half->width + x, sum, srgb);
        }
    }
}

void image_weigh_alpha(const struct image *image, const struct image *half)
{
    const struct srgb_tables *srgb = srgb_tables();
    uint8_t *out = half->pixels;
    for (int y = 0; y < half->height; y++) {
        struct footprint down = footprint_of(y, image->height);
        for (int x = 0; x < half->width; x++, out += 4) {
            struct footprint across = footprint_of(x, image->width);
            float sum = 0, total = 0;
            for (int j = 0; j < down.count; j++)
                for (int i = 0; i < across.count; i++) {
                    size_t index = (size_t)(2 * y + j) * image->width + (2 * x + i);
                    f32x4 pixel = load_linear(image, index, srgb);
                    float weight =
                        (pixel[0] + pixel[1] + pixel[2] + 1) * down.weights[j] * across.weights[i];
                    sum += weight * pixel[3];
                    total += weight;
                }
            out[3] = (uint8_t)(sum / total + 0.5F);
        }
    }
}

struct image image_halve(const struct image *image)
{
    struct image half = {
        .width = image->width > 1 ? image->width / 2 : 1,
        .height = image->height > 1 ? image->height / 2 : 1,
        .format = image->format,
    };
    half.pixels = image_allocate(half.width, half.height, image_pixel_bytes(half.format));
    bool bytes = image->format == IMAGE_SRGB_ALPHA8 || image->format == IMAGE_RGBA8;
    if (bytes && image->width % 2 == 0 && image->height % 2 == 0)
        halve_even_bytes(image, &half);
    else
        halve_any(image, &half);
    return half;
}
