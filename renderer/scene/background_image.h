/* A background image: decoded, made opaque, and cropped to a frame. */
#pragma once

#include "renderer/assets/images/exif.h"
#include "renderer/scene/library.h"

struct background_image {
    const struct uploader *uploader;
    uint32_t texture; /* sRGB bytes with mipmaps, to be filtered as they are, like an editor does */
    int width, height;
    struct orientation orientation;
};

/* Only finds the file, so that one reply can name all that are missing. */
bool library_ask_for_background(struct library *library, const struct job_background *source,
                                struct error *err);

/* Sets *background to NULL if there is no image. `hold` gives up the one before, so a list of
 * frames may show any number of them. */
bool library_background(struct library *library, const struct job_background *source,
                        struct cache_hold *hold, const struct background_image **background,
                        struct error *err);

struct image_crop {
    float u[3], v[3]; /* each from a pixel's (x, y, 1) */
    double texels_per_pixel;
};

/* The largest part of the image's middle that has the frame's shape. */
struct image_crop background_crop(const struct background_image *background, int width, int height);
