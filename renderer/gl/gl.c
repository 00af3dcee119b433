#include "renderer/gl/gl.h"

#include <string.h>

bool gl_check(struct gl *gl, struct error *err)
{
    GLenum code = glGetError();
    if (gl->failed) {
        gl->failed = false;
        *err = gl->failure;
        return false;
    }
    if (code == GL_OUT_OF_MEMORY)
        return FAIL(err, ERROR_WORKER_FAILED, "the device ran out of memory");
    return code == GL_NO_ERROR || FAIL(err, ERROR_WORKER_FAILED, "GL error 0x%x", code);
}

static void enable_if(GLenum capability, bool condition)
{
    if (condition)
        glEnable(capability);
    else
        glDisable(capability);
}

void gl_set_state(struct gl_state state)
{
    enable_if(GL_DEPTH_TEST, state.depth_test);
    if (state.depth_test)
        glDepthFunc(state.depth_test);
    glDepthMask(state.depth_write);
    enable_if(GL_BLEND, state.blend != BLEND_OFF);
    const struct rect *area = state.scissor;
    enable_if(GL_SCISSOR_TEST, area);
    if (area)
        glScissor(area->left, area->top, area->right - area->left, area->bottom - area->top);
    glDisable(GL_CULL_FACE);
    glDisable(GL_STENCIL_TEST);
    glDisable(GL_POLYGON_OFFSET_FILL);
    glColorMask(!state.no_color, !state.no_color, !state.no_color, !state.no_color);
}

void gl_settle(const struct gl *gl)
{
    if (gl->saves_memory)
        glFinish();
}

void gl_draw_fullscreen(const struct gl *gl)
{
    glBindVertexArray(gl->no_vertices);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    gl_settle(gl);
}

void gl_set_uniform_block(const struct gl *gl, int block, const void *data, size_t size)
{
    glBindBufferBase(GL_UNIFORM_BUFFER, block, gl->uniform_blocks[block]);
    glBufferData(GL_UNIFORM_BUFFER, (GLsizeiptr)size, data, GL_STREAM_DRAW);
}

void gl_set_storage(struct gl *gl, enum storage block, const void *data, size_t size)
{
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, block, gl->storage[block]);
    glBufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)size, data, GL_DYNAMIC_COPY);
    gl->storage_bytes[block] = size;
}

void gl_read_storage(const struct gl *gl, enum storage block, void *data, size_t size)
{
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, gl->storage[block]);
    const void *mapped =
        glMapBufferRange(GL_SHADER_STORAGE_BUFFER, 0, (GLsizeiptr)size, GL_MAP_READ_BIT);
    if (!mapped) { /* gl_check reports why */
        memset(data, 0, size);
        return;
    }
    memcpy(data, mapped, size);
    glUnmapBuffer(GL_SHADER_STORAGE_BUFFER);
}

GLuint gl_sampler(struct gl *gl, struct sampler sampler)
{
    static const GLint wraps[] = {[WRAP_REPEAT] = GL_REPEAT,
                                  [WRAP_CLAMP] = GL_CLAMP_TO_EDGE,
                                  [WRAP_MIRROR] = GL_MIRRORED_REPEAT};
    static const GLint minifiers[][2] = {
        [MIP_LINEAR] = {GL_LINEAR_MIPMAP_LINEAR, GL_NEAREST_MIPMAP_LINEAR},
        [MIP_NEAREST] = {GL_LINEAR_MIPMAP_NEAREST, GL_NEAREST_MIPMAP_NEAREST},
        [MIP_NONE] = {GL_LINEAR, GL_NEAREST}};
    unsigned kind = (sampler.wrap_u * 3 + sampler.wrap_v) * 3 + sampler.mip;
    GLuint *name = &gl->samplers[kind * 4 + sampler.magnify_nearest * 2 + sampler.minify_nearest];
    if (!*name) {
        glGenSamplers(1, name);
        glSamplerParameteri(*name, GL_TEXTURE_WRAP_S, wraps[sampler.wrap_u]);
        glSamplerParameteri(*name, GL_TEXTURE_WRAP_T, wraps[sampler.wrap_v]);
        glSamplerParameteri(*name, GL_TEXTURE_MAG_FILTER,
                            sampler.magnify_nearest ? GL_NEAREST : GL_LINEAR);
        glSamplerParameteri(*name, GL_TEXTURE_MIN_FILTER,
                            minifiers[sampler.mip][sampler.minify_nearest]);
    }
    return *name;
}

GLuint gl_smooth_sampler(struct gl *gl)
{
    return gl_sampler(
        gl, (struct sampler){.wrap_u = WRAP_CLAMP, .wrap_v = WRAP_CLAMP, .mip = MIP_NONE});
}
