/* The G-buffer: its targets, and the layouts that pack a surface into them. No position is stored.
 * shaders/gbuffer.glsl has each layout's pack and unpack pair. */
#pragma once

#include "renderer/gl/program.h"
#include "renderer/gl/target.h"

struct frame;

enum gbuffer_target {
    GBUFFER_PAINT,   /* target0 */
    GBUFFER_SURFACE, /* target1 */
    GBUFFER_NORMAL,  /* target2, in the 96-bit layouts */
    /* The rest exist only in frames that need them. */
    GBUFFER_EMISSION,
    GBUFFER_RELIEF,    /* parallax self-shadow from four lights */
    GBUFFER_IDS,       /* id and label, 16 bits each */
    GBUFFER_PROBE,     /* uv, and motion in pixels */
    GBUFFER_TRUTH,     /* the rasterised position, and the normal's error */
    GBUFFER_SIGNATURE, /* in a multisampled G-buffer: what tells an edge from an inside */
    GBUFFER_TARGET_COUNT
};

enum gbuffer_use {
    GBUFFER_FOR_CENTRES, /* with the targets that only channels read */
    GBUFFER_FOR_ONE_SAMPLE,
    GBUFFER_FOR_FOUR_SAMPLES,
};

struct gbuffer {
    enum gbuffer_layout layout;
    struct target *targets[GBUFFER_TARGET_COUNT];
    struct target *depth;
    /* GLES forbids sampling an attached texture, so passes that read depth test against this. */
    struct target *depth_copy;
    float sample_offsets[4][2]; /* from the pixel's centre */
};

/* Gives the frame a cleared G-buffer in place of the one it has. */
void gbuffer_begin(struct frame *frame, enum gbuffer_use use);
void gbuffer_end(struct gbuffer *gbuffer);

/* Attaches as many targets from *next on as the device draws to at once, and adds the defines that
 * gbuffer.frag needs for them. Returns false if none was left. */
bool gbuffer_attach_next(const struct frame *frame, enum gbuffer_target *next,
                         struct defines *defines);

/* Made when it is first asked for, which changes what is attached. That of a multisampled G-buffer
 * has one sample, and holds the classes of shaders/edges.frag in place of depth. */
struct target *gbuffer_depth_copy(struct frame *frame);

void gbuffer_define(const struct gbuffer *gbuffer, struct defines *defines);
void gbuffer_bind(const struct gbuffer *gbuffer, const struct gl *gl);
