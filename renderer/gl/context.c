#include "renderer/gl/context.h"

#include "renderer/gl/program.h"
#include "renderer/gl/readback.h"
#include "renderer/gl/stand_in.h"

bool gl_open(struct gl *gl, int device, unsigned threads, struct error *err)
{
    if (!device_open(&gl->device, device, threads, err))
        return false;
    glGenFramebuffers(1, &gl->draw_framebuffer);
    glGenFramebuffers(1, &gl->read_framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, gl->draw_framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, gl->read_framebuffer);
    glGenVertexArrays(1, &gl->no_vertices);
    glGenBuffers(1, &gl->index_stream);
    glBindBuffer(GL_COPY_WRITE_BUFFER, gl->index_stream);
    glBufferData(GL_COPY_WRITE_BUFFER, STREAMED_INDICES * sizeof(GLuint), NULL, GL_STREAM_DRAW);
    glGenBuffers(UNIFORM_BLOCK_COUNT, gl->uniform_blocks);
    glGenBuffers(STORAGE_COUNT, gl->storage);
    glGenBuffers(1, &gl->instances);
    glBlendFunc(GL_ONE, GL_ONE);
    glDisable(GL_DITHER); /* it may disturb the low bits of packed channels */
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    return gl_check(gl, err);
}

void gl_close(struct gl *gl)
{
    if (!gl->device.context)
        return;
    programs_release(gl);
    stand_ins_release(gl);
    targets_release(gl);
    readback_release(gl);
    device_close(&gl->device);
}
