#include "renderer/gl/readback.h"

#include "base/memory.h"
#include "protocol/limits.h"
#include "renderer/gl/program.h"

#include <GLES2/gl2ext.h>
#include <stdlib.h>

/* Mapped memory cannot be paged out, so what does not fit goes to the heap. */
static const size_t most_mapped_bytes = 256 * MIB;
enum { MOST_BUFFERS = 64, NANOSECONDS_IN_SECOND = 1000000000 };

struct mapped_buffer {
    GLuint name;
    size_t capacity;
    void *memory;
    atomic_bool lent;
};

static void delete_buffer(struct mapped_buffer *buffer)
{
    glDeleteBuffers(1, &buffer->name);
    buffer->name = 0;
    buffer->capacity = 0;
    buffer->memory = NULL;
}

static void create_buffer(struct mapped_buffer *buffer, size_t capacity)
{
    GLbitfield access = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT_EXT | GL_MAP_COHERENT_BIT_EXT;
    glGenBuffers(1, &buffer->name);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer->name);
    ((PFNGLBUFFERSTORAGEEXTPROC)eglGetProcAddress("glBufferStorageEXT"))(
        GL_PIXEL_PACK_BUFFER, (GLsizeiptr)capacity, NULL, access | GL_CLIENT_STORAGE_BIT_EXT);
    buffer->memory = glMapBufferRange(GL_PIXEL_PACK_BUFFER, 0, (GLsizeiptr)capacity, access);
    buffer->capacity = buffer->memory ? capacity : 0;
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

/* The smallest idle buffer that is large enough. If there is none, a new one replaces all idle. */
static struct mapped_buffer *find_buffer(struct gl *gl, size_t size)
{
    if (!gl->mapped_buffers)
        gl->mapped_buffers = memory_zeroed(MOST_BUFFERS, sizeof *gl->mapped_buffers);
    struct mapped_buffer *first = gl->mapped_buffers, *end = first + MOST_BUFFERS, *found = NULL;
    for (struct mapped_buffer *buffer = first; buffer < end; buffer++)
        if (!buffer->lent && buffer->capacity >= size &&
            (!found || buffer->capacity < found->capacity))
            found = buffer;
    if (found || size > most_mapped_bytes)
        return found;

    size_t kept = 0;
    for (struct mapped_buffer *buffer = first; buffer < end; buffer++) {
        if (buffer->lent) {
            kept += buffer->capacity;
        } else {
            delete_buffer(buffer);
            found = buffer;
        }
    }
    if (!found || kept + size > most_mapped_bytes)
        return NULL;
    create_buffer(found, size);
    return found->memory ? found : NULL;
}

/* On an H100 the shader takes half the time of glReadPixels, or four fifths for a megapixel. */
static void copy_to_buffer(struct gl *gl, const struct target *target,
                           const struct mapped_buffer *buffer)
{
    if (target->format != GL_RGBA8) {
        glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer->name);
        target_read_to(target, NULL);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
        return;
    }
    if (gl->device.can.software) /* llvmpipe does not wait for a texture that is bound already */
        glFinish();
    program_use(gl, program_get(gl, "readback.comp", NULL, NULL));
    program_bind(gl, "u_source", target->texture, 0);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer->name);
    glDispatchCompute((target->width + 63) / 64, target->height, 1);
    glMemoryBarrier(GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT_EXT);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, 0);
}

struct raster readback_start(struct gl *gl, const struct target *target)
{
    bool maps = gl->device.can.buffer_storage && !gl->device.can.tuned_for_cpu;
    struct mapped_buffer *buffer = maps ? find_buffer(gl, target_read_bytes(target)) : NULL;
    if (!buffer)
        return (struct raster){.pixels = target_read(target)};
    copy_to_buffer(gl, target, buffer);
    buffer->lent = true;
    return (struct raster){buffer->memory, &buffer->lent};
}

struct raster readback_take(struct gl *gl, const struct target *target)
{
    struct raster raster = readback_start(gl, target);
    if (raster.lent)
        glFinish();
    return raster;
}

GLsync readback_fence(void)
{
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    return fence;
}

bool readback_has_passed(GLsync fence)
{
    return glClientWaitSync(fence, 0, 0) != GL_TIMEOUT_EXPIRED;
}

bool readback_wait(GLsync fence)
{
    GLenum status;
    do /* the front ends a frame that takes too long */
        status = glClientWaitSync(fence, 0, NANOSECONDS_IN_SECOND);
    while (status == GL_TIMEOUT_EXPIRED);
    glDeleteSync(fence);
    return status != GL_WAIT_FAILED;
}

void raster_release(struct raster raster)
{
    if (raster.lent)
        *raster.lent = false;
    else
        free(raster.pixels);
}

void readback_release(struct gl *gl)
{
    for (int i = 0; gl->mapped_buffers && i < MOST_BUFFERS; i++)
        delete_buffer(&gl->mapped_buffers[i]);
    free(gl->mapped_buffers);
}
