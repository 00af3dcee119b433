#include "renderer/gl/probe.h"

#include <EGL/egl.h>
#include <GLES3/gl31.h>
#include <stdlib.h>
#include <string.h>

/* After the core header, whose types it uses. */
#include <GLES2/gl2ext.h>

bool has_extension(const char *list, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = list; at && (at = strstr(at, name)); at += length)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

bool abilities_probe(struct abilities *can, struct error *err)
{
    const char *extensions = (const char *)glGetString(GL_EXTENSIONS);
    const char *name = (const char *)glGetString(GL_RENDERER);
    if (!has_extension(extensions, "GL_EXT_color_buffer_float"))
        return FAIL(err, ERROR_UNSUPPORTED, "%s lacks GL_EXT_color_buffer_float", name);
    GLint storage_blocks = 0;
    glGetIntegerv(GL_MAX_FRAGMENT_SHADER_STORAGE_BLOCKS, &storage_blocks);
    if (storage_blocks < 2)
        return FAIL(err, ERROR_UNSUPPORTED,
                    "%s has no storage blocks in fragment shaders, which blended surfaces need",
                    name);
    can->software = strstr(name, "llvmpipe") || strstr(name, "softpipe");
    /* The variable lets a machine without a GPU test the ways that are meant for one. */
    can->tuned_for_cpu = can->software && !getenv("DEFERD_TUNE_FOR_GPU");
    can->clip_control = has_extension(extensions, "GL_EXT_clip_control");
    can->float_blend = has_extension(extensions, "GL_EXT_float_blend");
    can->float_filter = has_extension(extensions, "GL_OES_texture_float_linear");
    can->timer_queries = has_extension(extensions, "GL_EXT_disjoint_timer_query");
    can->buffer_storage = has_extension(extensions, "GL_EXT_buffer_storage");
    can->depth_reading = has_extension(extensions, "GL_NV_read_depth");
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &can->max_side);
    glGetIntegerv(GL_MAX_DRAW_BUFFERS, &can->max_targets);
    glGetIntegerv(GL_MAX_TEXTURE_IMAGE_UNITS, &can->max_samplers);
    if (can->max_targets > 8) /* as many as gl/target.c attaches */
        can->max_targets = 8;
    if (getenv("DEFERD_FOUR_TARGETS")) { /* for tests: the fewest that GLES allows */
        can->max_targets = 4;
        can->max_samplers = 16;
    }
    const char *band_rows = getenv("DEFERD_BAND_ROWS");
    can->band_rows = band_rows ? (int)strtol(band_rows, NULL, 10) : 0;
    GLint colors = 0, depths = 0, integers = 0;
    glGetIntegerv(GL_MAX_COLOR_TEXTURE_SAMPLES, &colors);
    glGetIntegerv(GL_MAX_DEPTH_TEXTURE_SAMPLES, &depths);
    glGetIntegerv(GL_MAX_INTEGER_SAMPLES, &integers);
    /* A depth that the shader writes would be the same for all four samples. */
    can->multisampling = can->clip_control && colors >= 4 && depths >= 4 &&
                         (integers >= 4 || !can->tuned_for_cpu) &&
                         has_extension(extensions, "GL_OES_sample_variables");
    if (can->clip_control)
        ((PFNGLCLIPCONTROLEXTPROC)eglGetProcAddress("glClipControlEXT"))(GL_LOWER_LEFT_EXT,
                                                                         GL_ZERO_TO_ONE_EXT);
    return true;
}
