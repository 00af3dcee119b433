#include "renderer/gl/stand_in.h"

GLuint stand_in_like(struct gl *gl, bool srgb, int width, int height)
{
    bool odd_width = width & (width - 1), odd_height = height & (height - 1);
    GLuint *name = &gl->stand_ins[4 * srgb + 2 * odd_width + odd_height];
    if (!*name) {
        glGenTextures(1, name);
        glBindTexture(GL_TEXTURE_2D, *name);
        /* With a mipmap, since having none is a kind of its own too. */
        glTexStorage2D(GL_TEXTURE_2D, 2, srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, 2 + odd_width,
                       2 + odd_height);
    }
    return *name;
}

void stand_ins_release(struct gl *gl)
{
    glDeleteTextures(STAND_IN_KINDS, gl->stand_ins);
}
