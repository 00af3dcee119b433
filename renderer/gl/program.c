#include "renderer/gl/program.h"

#include "base/memory.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct uniform {
    char name[64];
    GLenum type;
    GLint location, count;
    GLint unit; /* of a sampler */
};

struct program {
    GLuint name; /* 0 if it failed to build */
    uint64_t last_frame;
    size_t uniform_count;
    struct uniform uniforms[];
};

void define_number(struct defines *defines, const char *name, int value)
{
    size_t room = sizeof defines->text - defines->length;
    size_t length = snprintf(defines->text + defines->length, room, "#define %s %d\n", name, value);
    assert(length < room);
    defines->length += length;
}

void define_if(struct defines *defines, bool condition, const char *name)
{
    if (condition)
        define_number(defines, name, 1);
}

void define_relay(const struct gl *gl, struct defines *defines)
{
    define_if(defines, gl->device.can.tuned_for_cpu, "RELAY_CONSTANTS");
}

static void fail_with_log(struct gl *gl, const char *shader, const char *log)
{
    /* A log starts with the file's number from #line. */
    unsigned long number = strtoul(log, NULL, 10);
    size_t file = 0;
    while (file < number && shader_file_names[file + 1])
        file++;
    if (!gl->failed)
        error_set(&gl->failure, ERROR_WORKER_FAILED, "the driver rejects %s (file %zu is %s): %s",
                  shader, file, shader_file_names[file], log);
    gl->failed = true;
}

static void attach_shader(struct gl *gl, GLuint program, const char *name, const char *defines)
{
    const struct shader_source *source = shader_sources;
    while (strcmp(source->name, name) != 0)
        source++;
    GLuint shader = glCreateShader(strstr(name, ".vert")   ? GL_VERTEX_SHADER
                                   : strstr(name, ".frag") ? GL_FRAGMENT_SHADER
                                                           : GL_COMPUTE_SHADER);
    const char *depth_range = gl->device.can.clip_control ? "" : "#define SIGNED_CLIP_DEPTH\n";
    const char *parts[] = {"#version 310 es\n", depth_range, defines, source->text};
    glShaderSource(shader, COUNT_OF(parts), parts, NULL);
    glCompileShader(shader);
    GLint compiled;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[512] = "";
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        fail_with_log(gl, name, log);
    }
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static bool is_multisampled(GLenum type)
{
    return type == GL_SAMPLER_2D_MULTISAMPLE || type == GL_UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE;
}

static bool is_sampler(GLenum type)
{
    return type == GL_SAMPLER_2D || type == GL_SAMPLER_2D_SHADOW || is_multisampled(type) ||
           type == GL_UNSIGNED_INT_SAMPLER_2D || type == GL_SAMPLER_2D_ARRAY_SHADOW ||
           type == GL_SAMPLER_2D_ARRAY;
}

/* Lists the uniforms outside blocks, and gives each sampler a texture unit. */
static struct program *describe(GLuint name)
{
    GLint count = 0, next_unit = 1; /* unit 0 is for creating and uploading */
    if (name)
        glGetProgramiv(name, GL_ACTIVE_UNIFORMS, &count);
    struct program *program = memory_zeroed(1, sizeof *program + count * sizeof(struct uniform));
    program->name = name;
    for (GLint i = 0; i < count; i++) {
        struct uniform uniform = {0};
        glGetActiveUniform(name, i, sizeof uniform.name, NULL, &uniform.count, &uniform.type,
                           uniform.name);
        uniform.location = glGetUniformLocation(name, uniform.name);
        if (uniform.location < 0)
            continue;
        uniform.name[strcspn(uniform.name, "[")] = '\0';
        if (is_sampler(uniform.type)) {
            uniform.unit = next_unit++;
            glProgramUniform1i(name, uniform.location, uniform.unit);
        }
        program->uniforms[program->uniform_count++] = uniform;
    }
    return program;
}

static struct program *build(struct gl *gl, const char *first, const char *second,
                             const char *defines)
{
    GLuint name = glCreateProgram();
    attach_shader(gl, name, first, defines);
    if (second)
        attach_shader(gl, name, second, defines);
    glLinkProgram(name);
    GLint linked;
    glGetProgramiv(name, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[512] = "";
        glGetProgramInfoLog(name, sizeof log, NULL, log);
        fail_with_log(gl, second ? second : first, log);
        glDeleteProgram(name);
    }
    return describe(linked ? name : 0);
}

const struct program *program_get(struct gl *gl, const char *first, const char *second,
                                  const struct defines *defines)
{
    const char *text = defines ? defines->text : "";
    char *key = memory_printf("%s %s %s", first, second ? second : "", text);
    size_t known = gl->program_keys.count;
    size_t place = string_set_add(&gl->program_keys, key);
    free(key);
    if (place == known) {
        gl->programs = memory_reserve(gl->programs, &gl->program_capacity, known + 1,
                                      sizeof(struct program *));
        gl->programs[place] = build(gl, first, second, text);
    }
    gl->programs[place]->last_frame = gl->program_frame;
    return gl->programs[place];
}

void program_use(struct gl *gl, const struct program *program)
{
    glUseProgram(program->name);
    gl->program = program;
}

void program_use_fullscreen(struct gl *gl, const char *fragment, const struct defines *defines)
{
    struct defines all = defines ? *defines : (struct defines){0};
    define_relay(gl, &all);
    program_use(gl, program_get(gl, "fullscreen.vert", fragment, &all));
}

static const struct uniform *find_uniform(const struct gl *gl, const char *name)
{
    for (size_t i = 0; i < gl->program->uniform_count; i++)
        if (strcmp(gl->program->uniforms[i].name, name) == 0)
            return &gl->program->uniforms[i];
    return NULL;
}

void program_set(const struct gl *gl, const char *name, const float *values)
{
    const struct uniform *uniform = find_uniform(gl, name);
    if (!uniform)
        return;
    switch (uniform->type) {
    case GL_FLOAT:
        glUniform1fv(uniform->location, uniform->count, values);
        break;
    case GL_FLOAT_VEC2:
        glUniform2fv(uniform->location, uniform->count, values);
        break;
    case GL_FLOAT_VEC3:
        glUniform3fv(uniform->location, uniform->count, values);
        break;
    case GL_FLOAT_VEC4:
        glUniform4fv(uniform->location, uniform->count, values);
        break;
    default:
        glUniformMatrix4fv(uniform->location, uniform->count, GL_FALSE, values);
    }
}

void program_set_matrix(const struct gl *gl, const char *name, struct mat4 matrix)
{
    float values[16];
    mat4_store(&matrix, values);
    program_set(gl, name, values);
}

void program_set_int(const struct gl *gl, const char *name, int value)
{
    const struct uniform *uniform = find_uniform(gl, name);
    if (uniform)
        glUniform1i(uniform->location, value);
}

void program_bind(const struct gl *gl, const char *name, GLuint texture, GLuint sampler)
{
    const struct uniform *uniform = find_uniform(gl, name);
    if (!uniform)
        return;
    GLenum kind =
        uniform->type == GL_SAMPLER_2D_ARRAY_SHADOW || uniform->type == GL_SAMPLER_2D_ARRAY
            ? GL_TEXTURE_2D_ARRAY
        : is_multisampled(uniform->type) ? GL_TEXTURE_2D_MULTISAMPLE
                                         : GL_TEXTURE_2D;
    glActiveTexture(GL_TEXTURE0 + uniform->unit);
    glBindTexture(kind, texture);
    glBindSampler(uniform->unit, sampler);
    glActiveTexture(GL_TEXTURE0);
}

static void destroy(struct program *program)
{
    glDeleteProgram(program->name);
    free(program);
}

static int compare_latest_first(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a < b) - (a > b);
}

/* The latest frame whose programs do not all fit beside those of the frames after it. */
static uint64_t latest_frame_in_excess(const struct gl *gl)
{
    size_t count = gl->program_keys.count;
    uint64_t *frames = memory_resize(NULL, count, sizeof *frames);
    for (size_t i = 0; i < count; i++)
        frames[i] = gl->programs[i]->last_frame;
    qsort(frames, count, sizeof *frames, compare_latest_first);
    uint64_t frame = frames[MOST_PROGRAMS];
    free(frames);
    return frame;
}

static void drop_used_before(struct gl *gl, uint64_t frame)
{
    glUseProgram(0);
    gl->program = NULL;
    struct string_set kept = {0};
    for (size_t i = 0; i < gl->program_keys.count; i++) {
        if (gl->programs[i]->last_frame < frame)
            destroy(gl->programs[i]);
        else
            gl->programs[string_set_add(&kept, gl->program_keys.items[i])] = gl->programs[i];
    }
    string_set_release(&gl->program_keys);
    gl->program_keys = kept;
}

void programs_trim(struct gl *gl)
{
    if (gl->program_keys.count > MOST_PROGRAMS) {
        uint64_t excess = latest_frame_in_excess(gl);
        drop_used_before(gl, excess < gl->program_frame ? excess + 1 : gl->program_frame);
    }
    gl->program_frame++;
}

void programs_release(struct gl *gl)
{
    drop_used_before(gl, UINT64_MAX);
    free(gl->programs);
    gl->programs = NULL;
    gl->program_capacity = 0;
}
