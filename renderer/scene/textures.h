/* A library's textures: asked for while a scene is built, then decoded together. */
#pragma once

#include "renderer/scene/library.h"

struct texture {
    uint32_t name; /* on the device; 0 until library_load_textures */
    const struct uploader *uploader;
    int width, height;
    struct content_key key;
    char *fault; /* why it cannot be decoded; library_texture hands out no such texture */
    bool premultiplied;
    /* A tenth of the texels lie below this green, and above this alpha: how smooth it gets as a
     * roughness or a glossiness map. */
    float low_green, high_alpha;
};

/* An image of a model, or with no `model_name` the file that the job calls `name`. */
struct texture_source {
    const char *name;
    const char *model_name;
    const struct model_image *image;
    const char *path, *field; /* in the job, for errors */
    bool premultiplied;       /* so that filtering takes no colour from clear texels */
    bool alpha_by_color;      /* see image_weigh_alpha */
};

/* Asks for a texture. If its file does not exist or is known to be unreadable, warns and sets
 * *texture to NULL. */
bool library_texture(struct library *library, struct texture_source source,
                     enum image_format format, const struct texture **texture, struct error *err);

/* Decodes, on all threads, what was asked for and is not in the cache. Sets *any_lost if an image
 * proves unreadable: whatever was built with its texture must then be built again. */
bool library_load_textures(struct library *library, bool *any_lost, struct error *err);
/* Before the library is released. */
void library_drop_requests(struct library *library);
