#include "renderer/renderer.h"

#include "base/memory.h"
#include "renderer/gl/context.h"
#include "renderer/renderer_state.h"
#include "renderer/resources/textures.h"

#include <stdlib.h>

struct renderer *renderer_create(const struct renderer_options *options, struct error *err)
{
    struct renderer *renderer = memory_zeroed(1, sizeof *renderer);
    renderer->limits = options->limits;
    renderer->files = options->files;
    renderer->cache.capacity = options->cache_bytes;
    if (!gl_open(&renderer->gl, options->device, options->threads, err)) {
        renderer_destroy(renderer);
        return NULL;
    }
    renderer->uploader = texture_uploader(&renderer->gl.device.can);
    renderer->pool = task_pool_create(options->threads);
    return renderer;
}

void renderer_destroy(struct renderer *renderer)
{
    if (!renderer)
        return;
    task_pool_destroy(renderer->pool);
    cache_release(&renderer->cache);
    gl_close(&renderer->gl);
    free(renderer);
}

struct renderer_info renderer_info(const struct renderer *renderer)
{
    const struct device *device = &renderer->gl.device;
    return (struct renderer_info){.name = (const char *)glGetString(GL_RENDERER),
                                  .version = (const char *)glGetString(GL_VERSION),
                                  .software = device->can.software,
                                  .tuned_for_cpu = device->can.tuned_for_cpu,
                                  .device = device->index,
                                  .gpus = &device->gpus};
}

struct cache_counters renderer_cache_counters(const struct renderer *renderer)
{
    return renderer->cache.counters;
}

void renderer_set_owner(struct renderer *renderer, uint64_t owner)
{
    renderer->cache.owner = owner;
}
