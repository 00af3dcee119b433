#include "renderer/assets/images/codec.h"

#include "base/memory.h"

#include <string.h>

bool image_has_signature(struct bytes file, size_t offset, const char *signature)
{
    return file.size >= offset + strlen(signature) &&
           memcmp(file.data + offset, signature, strlen(signature)) == 0;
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
