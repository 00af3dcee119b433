/* What a renderer keeps from job to job. */
#pragma once

#include "renderer/resources/shadow_maps.h"
#include "renderer/scene/cache.h"

struct renderer {
    struct limits limits;
    struct file_locations files;
    struct gl gl;
    struct task_pool *pool;
    struct cache cache;
    struct uploader uploader;
    struct shadow_maps shadow_maps;
};
