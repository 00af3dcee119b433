/* The assets of one open job, found in the cache or loaded into it, and held until the job ends or
 * starts afresh.
 * This file has the models and meshes, textures.h the images, and sky.h the environments.
 *
 * A file that the client has yet to send fails with ERROR_MISSING_FILES. The caller goes on to ask
 * for the job's other assets, so that one reply can name all of them. */
#pragma once

#include "base/tasks.h"
#include "renderer/assets/models/model.h"
#include "renderer/scene/cache.h"
#include "renderer/scene/geometry.h"
#include "renderer/scene/uploader.h"

struct library {
    const struct uploader *uploader;
    struct task_pool *pool;
    const struct limits *limits;
    struct file_set *files;
    struct string_set *warnings;
    struct cache_hold hold;
    struct cache_hold earlier; /* see library_start_afresh */

    struct string_set model_names;
    const struct loaded_model **models;
    size_t model_capacity;
    struct recent_shape {
        int shape, segments;
        struct geometry *geometry;
    } recent_shapes[16]; /* so that a crowd's are not hashed for each object */
    size_t shapes_found;
    struct texture_request *requests; /* not yet loaded */
    void *request_index;
    size_t geometry_bytes, texture_bytes;
};

void library_release(struct library *library);

/* Forgets every asset, which nothing may point to any more; no texture may be asked for and not
 * loaded. They stay in the cache until library_let_go, so that what is still needed is found. */
void library_start_afresh(struct library *library);
void library_let_go(struct library *library);

bool library_is_past_a_limit(const struct library *library);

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
