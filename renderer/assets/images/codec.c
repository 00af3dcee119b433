#include "renderer/assets/images/codec.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

bool image_has_signature(struct bytes file, size_t offset, const char *signature)
{
    return file.size >= offset + strlen(signature) &&
           memcmp(file.data + offset, signature, strlen(signature)) == 0;
}

uint64_t image_little_endian(const uint8_t *data, size_t size)
{
    uint64_t value = 0;
    while (size--)
        value = value << 8 | data[size];
    return value;
}

/* Filtering leaves negative values, and a sun that overflowed half floats is infinite. */
void image_keep_to_light(struct decoded *image)
{
    const float largest_half = 65504, most = 1e30F; /* so that sums stay finite */
    float *values = image->pixels;
    for (size_t i = 0; i < (size_t)3 * image->width * image->height; i++)
        if (!(values[i] >= 0 && values[i] <= most))
            values[i] = values[i] == INFINITY ? largest_half : values[i] > 0 ? most : 0;
}

uint8_t image_normal_z(const uint8_t texel[4])
{
    double x = texel[0] / 127.5 - 1, y = texel[1] / 127.5 - 1;
    return (uint8_t)lrint(127.5 + 127.5 * sqrt(fmax(0, 1 - x * x - y * y)));
}

size_t image_block_count(int width, int height)
{
    return ((size_t)width + 3) / 4 * (((size_t)height + 3) / 4);
}

void image_put_block(struct decoded *image, size_t column, size_t row, uint8_t texels[16][4])
{
    size_t width = image->width, left = 4 * column, top = 4 * row;
    for (size_t y = 0; y < 4 && top + y < (size_t)image->height; y++) {
        uint8_t *out = (uint8_t *)image->pixels + 4 * ((top + y) * width + left);
        if (width - left >= 4) /* a size that the compiler knows is one move */
            memcpy(out, (uint8_t *)texels + 16 * y, 16);
        else
            memcpy(out, (uint8_t *)texels + 16 * y, 4 * (width - left));
    }
}

void image_unpremultiply(struct decoded *image)
{
    uint8_t *pixel = image->pixels;
    for (size_t left = (size_t)image->width * image->height; left > 0; left--, pixel += 4)
        for (int c = 0, alpha = pixel[3]; c < 3 && alpha > 0; c++)
            pixel[c] = pixel[c] < alpha ? (uint8_t)((pixel[c] * 255 + alpha / 2) / alpha) : 255;
}

void *image_allocate(int width, int height, size_t pixel_bytes)
{
    return memory_resize(NULL, (size_t)width * height, pixel_bytes);
}
