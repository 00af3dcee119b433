/* Shaders specialised by preprocessor defines, compiled on first use and kept. */
#pragma once

#include "renderer/gl/gl.h"

/* Made by the build from renderer/shaders. Both lists end with NULL. */
struct shader_source {
    const char *name, *text;
};
extern const struct shader_source shader_sources[];
extern const char *const shader_file_names[];

/* Zeroed: none. */
struct defines {
    char text[3072];
    size_t length;
};

void define_if(struct defines *defines, bool condition, const char *name);
void define_number(struct defines *defines, const char *name, int value);
/* For fullscreen.vert and volume.vert: see shaders/constants.glsl. */
void define_relay(const struct gl *gl, struct defines *defines);

/* Shaders are named by their file without ".glsl". For a compute shader `second` is NULL.
 * `defines` may be NULL. The result lives until programs_trim. */
const struct program *program_get(struct gl *gl, const char *first, const char *second,
                                  const struct defines *defines);

void program_use(struct gl *gl, const struct program *program);

/* Gets and uses fullscreen.vert with this fragment shader. */
void program_use_fullscreen(struct gl *gl, const char *fragment, const struct defines *defines);

/* Sets a float, vector or matrix uniform of the program in use, or a whole array of them. These
 * four do nothing if this variant of the shader has no use for the name. */
void program_set(const struct gl *gl, const char *name, const float *values);
void program_set_matrix(const struct gl *gl, const char *name, struct mat4 matrix);
void program_set_int(const struct gl *gl, const char *name, int value);
/* With sampler 0, the texture's own parameters apply. */
void program_bind(const struct gl *gl, const char *name, GLuint texture, GLuint sampler);

#define PROGRAM_SET(gl, name, ...) program_set(gl, name, (const float[]){__VA_ARGS__})

/* llvmpipe keeps up to 7 MB for each. */
enum { MOST_PROGRAMS = 256 };

/* Ends a frame. Past MOST_PROGRAMS, drops those unused for longest, but none of this frame's. */
void programs_trim(struct gl *gl);
void programs_release(struct gl *gl);
