#include "renderer/resources/textures.h"

#include "base/memory.h"

#include <GLES3/gl31.h>
#include <stdlib.h>

static GLuint create_texture(GLenum format, int level_count, int width, int height)
{
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexStorage2D(GL_TEXTURE_2D, level_count, format, width, height);
    return name;
}

static uint32_t upload_mipmaps(const void *context, const struct image *levels, int count)
{
    const struct abilities *can = context;
    bool grey = levels->format == IMAGE_GREY_FLOAT;
    GLenum grey_format = can->float_filter ? GL_R32F : GL_R16F;
    GLenum color_format = levels->format == IMAGE_SRGB_ALPHA8 ? GL_SRGB8_ALPHA8 : GL_RGBA8;
    GLuint name =
        create_texture(grey ? grey_format : color_format, count, levels->width, levels->height);
    for (int i = 0; i < count; i++)
        glTexSubImage2D(GL_TEXTURE_2D, i, 0, 0, levels[i].width, levels[i].height,
                        grey ? GL_RED : GL_RGBA, grey ? GL_FLOAT : GL_UNSIGNED_BYTE,
                        levels[i].pixels);
    return name;
}

/* A shared exponent gives HDR in 32 bits, which a CPU fetches in half the time of 64. */
static uint32_t upload_radiance(const struct image *images, int count, int width, int height)
{
    GLuint name = create_texture(GL_RGB9_E5, 1, width, height);
    if (count > 1) { /* filtering may give the texel beyond an image's edge a tiny weight */
        void *black = memory_zeroed((size_t)width * height, sizeof(uint32_t));
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV,
                        black);
        free(black);
    }
    for (int i = 0, top = 0; i < count; top += images[i++].height)
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, top, images[i].width, images[i].height, GL_RGB,
                        GL_FLOAT, images[i].pixels);
    return name;
}

static void read_mipmap(uint32_t name, int level, const struct image *image)
{
    GLint bound;
    GLuint framebuffer;
    glGetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &bound);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, name, level);
    glReadPixels(0, 0, image->width, image->height, GL_RGBA, GL_UNSIGNED_BYTE, image->pixels);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, bound);
    glDeleteFramebuffers(1, &framebuffer);
}

static void drop(uint32_t name)
{
    glDeleteTextures(1, &name);
}

struct uploader texture_uploader(const struct abilities *can)
{
    return (struct uploader){can->max_side,   can,         upload_mipmaps,
                             upload_radiance, read_mipmap, drop};
}
