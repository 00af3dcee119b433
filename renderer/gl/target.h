/* The textures that a frame draws into or fills with data. They are pooled, since a new one costs
 * a CPU rasteriser a page fault for every 4 KB. */
#pragma once

#include "renderer/gl/gl.h"

/* Nearest and clamped. */
struct target {
    GLuint texture;
    GLenum format;
    int width, height, samples;
    bool mipmapped;

    void *notes; /* on the heap: what the CPU knows of its content, until it is given back */

    bool taken;
    unsigned idle_frames;
    struct target *next;
};

/* Its content is undefined. It is the caller's until target_give_back or the frame's end. */
struct target *target_take(struct gl *gl, GLenum format, int width, int height);

/* The same with so many samples a pixel. */
struct target *target_take_samples(struct gl *gl, GLenum format, int width, int height,
                                   int samples);

/* The same with room for mipmaps, which target_fill_mipmaps makes from the first level. */
struct target *target_take_mipmapped(struct gl *gl, GLenum format, int width, int height);
void target_fill_mipmaps(const struct target *target);

/* Sets *target to NULL, which it accepts too. */
void target_give_back(struct target **target);

/* Takes back every target, and deletes those that have been idle or are too large to keep. */
void targets_end_frame(struct gl *gl);
void targets_release(struct gl *gl);

/* Directs drawing to the colour targets and `depth`, of which there must be at least one, and
 * sets the viewport to all of them. */
void targets_attach(struct target *const *colors, int count, const struct target *depth);

/* Fills gl->sample_offsets, while multisampled targets are attached. */
void targets_note_sample_offsets(struct gl *gl);

/* Directs drawing to one colour target, with no depth and no other state. */
void target_draw_to(struct target *target);

/* Runs the compute shader in use, with `target` as its image 0. */
void target_compute(const struct target *target, int group_columns, int group_rows);

/* Clears every attachment to zero, within the scissor. */
void targets_clear(void);

/* Copies `area` between depth targets of one format, and leaves `to` attached. */
void target_copy_depth(const struct target *to, const struct target *from, struct rect area);

/* Between colour targets of one format and width. */
void target_copy_rows(struct target *to, int to_top, const struct target *from, int from_top,
                      int rows);

/* Returns the pixels, top row first: 4 bytes each of GL_RGBA8, or 4 floats of a float format. */
void *target_read(const struct target *target);
size_t target_read_bytes(const struct target *target);
/* The same to `place`, which is an offset if a pixel pack buffer is bound. */
void target_read_to(const struct target *target, void *place);
/* Only the pixels of `area`. */
void target_read_area(const struct target *target, struct rect area, void *place);
/* The same for a depth target, on a device with depth_reading. */
float *target_read_depth(const struct target *target);

/* A target with at least `count` texels of GL_R32UI or GL_RGBA32F, in rows of TABLE_WIDTH. */
enum { TABLE_WIDTH = 2048 };
struct target *target_from_table(struct gl *gl, GLenum format, const void *texels, size_t count);
