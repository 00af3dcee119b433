#include "renderer/passes/frame.h"

void frame_background(const struct frame *frame, float color[4])
{
    const double *background = frame->setting->background.value;
    vec3_store(vec3_scale(VEC3_OF(background), background[3]), color);
    color[3] = (float)background[3];
}

enum resolve_step { RESOLVE_BACKGROUND = 1, RESOLVE_TONE_MAPPED = 2, RESOLVE_PICTURE = 4 };

/* Takes over `source`. With the background, it is a sum of samples. */
static struct target *resolve(struct frame *frame, struct target *source, GLenum format, int steps)
{
    struct gl *gl = frame->gl;
    enum tone_map tone_map = frame->job->settings.tone_map;
    bool panorama = (steps & RESOLVE_BACKGROUND) && frame_shows_sky(frame);
    struct defines defines = {0};
    if (steps & RESOLVE_BACKGROUND)
        define_number(&defines, "BACKGROUND", frame->pass_count);
    define_if(&defines, steps & RESOLVE_PICTURE, "FINISH_PICTURE");
    define_if(&defines, panorama, "PANORAMA");
    define_if(&defines, panorama && (steps & RESOLVE_TONE_MAPPED), "TONE_MAPPED");
    define_if(&defines, panorama && tone_map == TONE_MAP_NEUTRAL, "TONE_MAP_NEUTRAL");
    define_if(&defines, panorama && tone_map == TONE_MAP_ACES, "TONE_MAP_ACES");

    struct target *result = target_take(gl, format, source->width, source->height);
    target_draw_to(result);
    program_use_fullscreen(gl, "resolve.frag", &defines);
    program_bind(gl, "u_source", source->texture, 0);
    if (panorama)
        program_bind(gl, "u_panorama", frame->sky->panorama,
                     gl_sampler(gl, (struct sampler){.wrap_v = WRAP_CLAMP, .mip = MIP_NONE}));
    float background[4];
    frame_background(frame, background);
    program_set(gl, "u_background", background);
    gl_draw_fullscreen(gl);
    target_give_back(&source);
    return result;
}

static void resolve_radiance(struct frame *frame)
{
    if (frame->sum.radiance)
        frame->sum.radiance = resolve(frame, frame->sum.radiance, GL_RGBA32F, RESOLVE_BACKGROUND);
}

static void resolve_picture(struct frame *frame)
{
    int steps = RESOLVE_BACKGROUND | RESOLVE_TONE_MAPPED;
    struct target *color = frame->sum.color;
    if (frame->job->post_count) {
        color = pass_post(frame, resolve(frame, color, post_format(frame->gl), steps));
        frame_stage(frame, "resolve");
        steps = 0;
    }
    frame->picture = resolve(frame, color, GL_RGBA8, steps | RESOLVE_PICTURE);
}

void pass_resolve(struct frame *frame)
{
    if (frame->picture)
        return;
    frame_stage(frame, "resolve");
    gbuffer_end(&frame->gbuffer);
    target_give_back(&frame->lights.volume_light);
    /* Bloom reads the radiance. A sky is light and may glow; a background colour is not. */
    if (frame_shows_sky(frame))
        resolve_radiance(frame);
    if (frame->needs.picture)
        resolve_picture(frame);
    if (!frame_shows_sky(frame))
        resolve_radiance(frame);
}
