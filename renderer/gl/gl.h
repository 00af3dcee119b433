/* The context with what every pass shares: programs, pooled targets, samplers and fixed state.
 * A failure is remembered, later calls do no harm, and gl_check reports it at the frame's end. */
#pragma once

#include "base/rect.h"
#include "base/string_set.h"
#include "renderer/assets/models/model.h"
#include "renderer/gl/device.h"

#include <GLES3/gl31.h>

enum { UNIFORM_BLOCK_VIEW, UNIFORM_BLOCK_LIGHTS, UNIFORM_BLOCK_COUNT };
enum storage { STORAGE_LISTS, STORAGE_FRAGMENTS, STORAGE_COUNT };
enum { SAMPLER_KINDS = 3 * 3 * 2 * 2 * 3, STAND_IN_KINDS = 2 * 2 * 2 };
enum { STREAMED_INDICES = 3 * 4096 };

struct gl {
    struct device device;
    GLuint draw_framebuffer, read_framebuffer, no_vertices;
    GLuint index_stream; /* for indices that are drawn once */
    GLuint uniform_blocks[UNIFORM_BLOCK_COUNT];
    GLuint storage[STORAGE_COUNT];
    size_t storage_bytes[STORAGE_COUNT];
    GLuint instances; /* see passes/instances.h */
    GLuint samplers[SAMPLER_KINDS];
    GLuint stand_ins[STAND_IN_KINDS];

    struct string_set program_keys;
    struct program **programs;
    size_t program_capacity;
    uint64_t program_frame;        /* counts the calls of programs_trim */
    const struct program *program; /* the one in use */

    struct target *targets;
    struct mapped_buffer *mapped_buffers;

    float sample_offsets[4][2]; /* from the pixel's centre: see targets_note_sample_offsets */

    bool saves_memory; /* in this frame: see gl_settle */

    bool failed;
    struct error failure;
};

/* Fails, and forgets the failure, if anything went wrong since the last check. */
bool gl_check(struct gl *gl, struct error *err);

enum blend { BLEND_OFF, BLEND_ADD };

/* Zero means off. */
struct gl_state {
    GLenum depth_test;
    bool depth_write, no_color;
    enum blend blend;
    const struct rect *scissor;
};

/* Also turns off culling, the stencil test and the polygon offset. */
void gl_set_state(struct gl_state state);

/* If saves_memory, waits for what was drawn. Each place in llvmpipe's queue holds on to its last
 * targets, deleted or not, until the queue grows that long again. So this keeps it at one. */
void gl_settle(const struct gl *gl);

/* Draws the whole viewport at depth 0, with a program that uses fullscreen.vert. */
void gl_draw_fullscreen(const struct gl *gl);

void gl_set_uniform_block(const struct gl *gl, int block, const void *data, size_t size);

/* Replaces a shader storage block's buffer. `data` may be NULL. */
void gl_set_storage(struct gl *gl, enum storage block, const void *data, size_t size);
/* Waits for what was drawn, and copies the start of the block. */
void gl_read_storage(const struct gl *gl, enum storage block, void *data, size_t size);

GLuint gl_sampler(struct gl *gl, struct sampler sampler);

/* Bilinear, clamped, without mipmaps. */
GLuint gl_smooth_sampler(struct gl *gl);
