#include "renderer/gl/target.h"

#include "base/memory.h"

#include <stdlib.h>

enum { MOST_ATTACHMENTS = 8, MOST_IDLE_FRAMES = 8 };
static const size_t most_kept_bytes = 768 * MIB;

static size_t texel_bytes(GLenum format)
{
    switch (format) {
    case GL_RGBA32F:
    case GL_RGBA32UI:
        return 16;
    case GL_RGBA16F:
    case GL_RG32UI:
    case GL_DEPTH32F_STENCIL8:
        return 8;
    default:
        return 4;
    }
}

static size_t target_bytes(const struct target *target)
{
    return texel_bytes(target->format) * target->width * target->height * target->samples;
}

static void delete_target(struct target **link)
{
    struct target *target = *link;
    *link = target->next;
    glDeleteTextures(1, &target->texture);
    free(target);
}

/* In a very large frame, memory counts for more than the time to make a target again. */
static bool is_large(const struct target *target)
{
    return target_bytes(target) > most_kept_bytes / 4;
}

static void make_room_for(struct gl *gl, const struct target *target)
{
    for (struct target **link = &gl->targets; *link;) {
        if (!(*link)->taken && (is_large(*link) || is_large(target)))
            delete_target(link);
        else
            link = &(*link)->next;
    }
}

static void create_texture(const struct abilities *can, struct target *target)
{
    glGenTextures(1, &target->texture);
    if (target->samples > 1) {
        /* Rows whose length is a multiple of a page would compete for a few lines of a CPU's cache.
         */
        bool pads = can->software && target->width % 256 == 0 && target->width < can->max_side;
        glBindTexture(GL_TEXTURE_2D_MULTISAMPLE, target->texture);
        glTexStorage2DMultisample(GL_TEXTURE_2D_MULTISAMPLE, target->samples, target->format,
                                  target->width + 4 * pads, target->height, GL_TRUE);
        return;
    }
    glBindTexture(GL_TEXTURE_2D, target->texture);
    int levels = target->mipmapped ? 32 - __builtin_clz(target->width | target->height) : 1;
    glTexStorage2D(GL_TEXTURE_2D, levels, target->format, target->width, target->height);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

static struct target *take(struct gl *gl, GLenum format, int width, int height, int samples,
                           bool mipmapped)
{
    struct target *target = gl->targets;
    while (target && (target->taken || target->format != format || target->width != width ||
                      target->height != height || target->samples != samples ||
                      target->mipmapped != mipmapped))
        target = target->next;
    if (!target) {
        target = memory_zeroed(1, sizeof *target);
        *target = (struct target){.format = format,
                                  .width = width,
                                  .height = height,
                                  .samples = samples,
                                  .mipmapped = mipmapped};
        make_room_for(gl, target);
        target->next = gl->targets;
        gl->targets = target;
        create_texture(&gl->device.can, target);
    }
    target->taken = true;
    target->idle_frames = 0;
    return target;
}

struct target *target_take_samples(struct gl *gl, GLenum format, int width, int height, int samples)
{
    return take(gl, format, width, height, samples, false);
}

struct target *target_take_mipmapped(struct gl *gl, GLenum format, int width, int height)
{
    return take(gl, format, width, height, 1, true);
}

void target_fill_mipmaps(const struct target *target)
{
    glBindTexture(GL_TEXTURE_2D, target->texture);
    glGenerateMipmap(GL_TEXTURE_2D);
}

struct target *target_take(struct gl *gl, GLenum format, int width, int height)
{
    return target_take_samples(gl, format, width, height, 1);
}

void target_give_back(struct target **target)
{
    if (*target) {
        (*target)->taken = false;
        free((*target)->notes);
        (*target)->notes = NULL;
    }
    *target = NULL;
}

void targets_end_frame(struct gl *gl)
{
    size_t kept_bytes = 0;
    for (struct target **link = &gl->targets; *link;) {
        struct target *target = *link;
        target_give_back(&(struct target *){target});
        if (++target->idle_frames > MOST_IDLE_FRAMES ||
            kept_bytes + target_bytes(target) > most_kept_bytes) {
            delete_target(link);
        } else {
            kept_bytes += target_bytes(target);
            link = &target->next;
        }
    }
}

void targets_release(struct gl *gl)
{
    while (gl->targets)
        delete_target(&gl->targets);
}

static void attach(GLenum framebuffer, GLenum attachment, const struct target *target)
{
    GLenum kind = target && target->samples > 1 ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D;
    glFramebufferTexture2D(framebuffer, attachment, kind, target ? target->texture : 0, 0);
}

void targets_attach(struct target *const *colors, int count, const struct target *depth)
{
    static GLint most; /* a process has one device */
    if (!most)
        glGetIntegerv(GL_MAX_COLOR_ATTACHMENTS, &most);
    GLenum attachments[MOST_ATTACHMENTS];
    for (int i = 0; i < MOST_ATTACHMENTS && i < most; i++) {
        attachments[i] = GL_COLOR_ATTACHMENT0 + i;
        attach(GL_DRAW_FRAMEBUFFER, attachments[i], i < count ? colors[i] : NULL);
    }
    glDrawBuffers(count, attachments);
    bool stencil = depth && depth->format == GL_DEPTH32F_STENCIL8;
    attach(GL_DRAW_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, depth);
    attach(GL_DRAW_FRAMEBUFFER, GL_STENCIL_ATTACHMENT, stencil ? depth : NULL);
    const struct target *any = count ? colors[0] : depth;
    if (any)
        glViewport(0, 0, any->width, any->height);
}

void targets_note_sample_offsets(struct gl *gl)
{
    for (int i = 0; i < 4; i++) {
        glGetMultisamplefv(GL_SAMPLE_POSITION, i, gl->sample_offsets[i]);
        gl->sample_offsets[i][0] -= 0.5F;
        gl->sample_offsets[i][1] -= 0.5F;
    }
}

void target_draw_to(struct target *target)
{
    targets_attach(&target, 1, NULL);
    gl_set_state((struct gl_state){0});
}

void target_compute(const struct target *target, int group_columns, int group_rows)
{
    glBindImageTexture(0, target->texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, target->format);
    glDispatchCompute(group_columns, group_rows, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glBindImageTexture(0, 0, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
}

void targets_clear(void)
{
    glClearColor(0, 0, 0, 0);
    glClearDepthf(0);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
}

void target_copy_depth(const struct target *to, const struct target *from, struct rect area)
{
    bool stencil = from->format == GL_DEPTH32F_STENCIL8;
    GLenum attachment = stencil ? GL_DEPTH_STENCIL_ATTACHMENT : GL_DEPTH_ATTACHMENT;
    targets_attach(NULL, 0, to);
    gl_set_state((struct gl_state){.depth_write = true});
    attach(GL_READ_FRAMEBUFFER, attachment, from);
    /* With both parts, llvmpipe copies memory instead of running a shader. */
    glBlitFramebuffer(area.left, area.top, area.right, area.bottom, area.left, area.top, area.right,
                      area.bottom, GL_DEPTH_BUFFER_BIT | (stencil ? GL_STENCIL_BUFFER_BIT : 0),
                      GL_NEAREST);
    attach(GL_READ_FRAMEBUFFER, attachment, NULL);
}

void target_copy_rows(struct target *to, int to_top, const struct target *from, int from_top,
                      int rows)
{
    target_draw_to(to);
    attach(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, from);
    glBlitFramebuffer(0, from_top, from->width, from_top + rows, 0, to_top, to->width,
                      to_top + rows, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    attach(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, NULL);
}

size_t target_read_bytes(const struct target *target)
{
    return (size_t)target->width * target->height * (target->format == GL_RGBA8 ? 4 : 16);
}

void target_read_area(const struct target *target, struct rect area, void *place)
{
    GLenum type = target->format == GL_RGBA8 ? GL_UNSIGNED_BYTE : GL_FLOAT;
    attach(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, target);
    glReadPixels(area.left, area.top, area.right - area.left, area.bottom - area.top, GL_RGBA, type,
                 place);
    attach(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, NULL);
}

void target_read_to(const struct target *target, void *place)
{
    target_read_area(target, (struct rect){0, 0, target->width, target->height}, place);
}

void *target_read(const struct target *target)
{
    void *pixels = memory_resize(NULL, target_read_bytes(target), 1);
    target_read_to(target, pixels);
    return pixels;
}

float *target_read_depth(const struct target *target)
{
    float *depths = memory_resize(NULL, (size_t)target->width * target->height, sizeof *depths);
    attach(GL_READ_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, target);
    glReadPixels(0, 0, target->width, target->height, GL_DEPTH_COMPONENT, GL_FLOAT, depths);
    attach(GL_READ_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, NULL);
    return depths;
}

struct target *target_from_table(struct gl *gl, GLenum format, const void *texels, size_t count)
{
    int full_rows = (int)(count / TABLE_WIDTH), rest = (int)(count % TABLE_WIDTH);
    int height = 1; /* a power of two, so that the pool has one that fits the next frame's too */
    while (height < full_rows + (rest > 0))
        height *= 2;
    struct target *target = target_take(gl, format, TABLE_WIDTH, height);
    GLenum layout = format == GL_R32UI ? GL_RED_INTEGER : GL_RGBA;
    GLenum type = format == GL_R32UI ? GL_UNSIGNED_INT : GL_FLOAT;
    glBindTexture(GL_TEXTURE_2D, target->texture);
    if (full_rows)
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, TABLE_WIDTH, full_rows, layout, type, texels);
    if (rest)
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, full_rows, rest, 1, layout, type,
                        (const char *)texels + (count - rest) * texel_bytes(format));
    return target;
}
