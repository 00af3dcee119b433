/* The assets of one open job, found in the cache or loaded into it, and held until the job ends.
 * library.c has the models and meshes, textures.c the images, and sky.c the environments.
 *
 * A file that the client has yet to send fails with ERROR_MISSING_FILES. The caller goes on to ask
 * for the job's other assets, so that one reply can name all of them. */
#pragma once

#include "renderer/assets/images/environment.h"
#include "renderer/gl/gl.h"
#include "renderer/scene/cache.h"
#include "renderer/scene/geometry.h"

struct library {
    struct gl *gl;
    struct task_pool *pool;
    const struct limits *limits;
    struct file_set *files;
    struct string_set *warnings;
    struct cache_hold hold;

    struct string_set model_names;
    const struct loaded_model **models;
    size_t model_capacity;
    struct texture_request *requests; /* not yet loaded */
    void *request_index;
    size_t geometry_bytes, texture_bytes;
};

void library_release(struct library *library);

/* Models and meshes */

struct loaded_model {
    struct model *model;
    struct geometry *geometries; /* one for each of its meshes */
    struct content_key key;      /* of this very copy, for what is made from it */
};

const struct loaded_model *library_model(struct library *library, const char *name,
                                         struct error *err);
struct geometry *library_shape(struct library *library, enum shape shape, int segments,
                               struct error *err);
struct geometry *library_mesh(struct library *library, const struct job_mesh *source,
                              struct error *err);

/* Textures */

struct texture {
    GLuint name; /* 0 until library_load_textures */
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
};

/* Asks for a texture. If its file does not exist or is known to be unreadable, warns and sets
 * *texture to NULL. */
bool library_texture(struct library *library, struct texture_source source,
                     enum image_format format, const struct texture **texture, struct error *err);

/* Decodes, on all threads, what was asked for and is not in the cache. Sets *any_lost if an image
 * proves unreadable: whatever was built with its texture must then be built again. */
bool library_load_textures(struct library *library, bool *any_lost, struct error *err);
void library_drop_requests(struct library *library);

/* Environments */

struct sky {
    GLuint levels; /* the prefiltered levels, one below the other */
    int width, height;
    int level_top[ENVIRONMENT_LEVELS], level_side[ENVIRONMENT_LEVELS];
    GLuint panorama; /* the map itself, if it is visible */
    bool sunny;      /* see struct environment */
};

/* Sets *sky to NULL for "none". */
bool library_sky(struct library *library, const struct job_environment *source,
                 const struct sky **sky, struct error *err);
