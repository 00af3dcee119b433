/* How decoded images reach a device that the scene knows nothing of. They go there as soon as they
 * are decoded, so that few exist twice. resources/textures.c has the real one. */
#pragma once

#include "renderer/assets/images/image.h"

/* A texture's name is never 0. */
struct uploader {
    int max_side;
    const void *context;
    uint32_t (*mipmaps)(const void *context, const struct image *levels, int count);
    /* Images of IMAGE_RGB_FLOAT, one below the other. */
    uint32_t (*radiance)(const struct image *images, int count, int width, int height);
    /* Fills an image of four bytes a pixel, which has the size of that mipmap. */
    void (*read)(uint32_t name, int level, const struct image *image);
    void (*drop)(uint32_t name); /* accepts 0 */
};
