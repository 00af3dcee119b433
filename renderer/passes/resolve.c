#include "renderer/passes/frame.h"

#include "base/srgb.h"

void frame_set_background(const struct frame *frame)
{
    const double *background = frame->setting->background.value;
    float linear[4] = {[3] = (float)background[3]}, encoded[4] = {[3] = linear[3]};
    for (int i = 0; i < 3; i++) {
        linear[i] = (float)(background[i] * background[3]);
        encoded[i] = (float)(srgb_encode(background[i]) * background[3]);
    }
    program_set(frame->gl, "u_background", linear);
    program_set(frame->gl, "u_encoded_background", encoded);
}

/* Replaces the layer's sum by its mean, with the blended surfaces, over the background. */
static void resolve_layer(struct frame *frame, enum layer layer, GLenum format)
{
    struct gl *gl = frame->gl;
    struct target *sum = frame->sum.of[layer], *veil = frame->veil.of[layer];
    enum tone_map tone_map = frame->job->settings.tone_map;
    bool panorama = frame_shows_sky(frame);
    struct defines defines = {0};
    define_number(&defines, "BACKGROUND", frame->pass_count);
    define_if(&defines, veil, "ADDEND");
    define_if(&defines, format == GL_RGBA8, "FINISH_PICTURE");
    define_if(&defines, layer == LAYER_COLOR, "TONE_MAPPED");
    define_if(&defines, panorama, "PANORAMA");
    define_if(&defines, panorama && layer != LAYER_RADIANCE, "EXPOSED");
    define_if(&defines, panorama && tone_map == TONE_MAP_NEUTRAL, "TONE_MAP_NEUTRAL");
    define_if(&defines, panorama && tone_map == TONE_MAP_ACES, "TONE_MAP_ACES");

    frame->sum.of[layer] = target_take(gl, format, sum->width, sum->height);
    target_draw_to(frame->sum.of[layer]);
    program_use_fullscreen(gl, "resolve.frag", &defines);
    program_bind(gl, "u_source", sum->texture, 0);
    if (veil)
        program_bind(gl, "u_addend", veil->texture, 0);
    if (panorama)
        program_bind(gl, "u_panorama", frame->sky->panorama,
                     gl_sampler(gl, (struct sampler){.wrap_v = WRAP_CLAMP, .mip = MIP_NONE}));
    frame_set_background(frame);
    if (layer == LAYER_GLOW) /* a sky is light and may glow; a background colour is not */
        PROGRAM_SET(gl, "u_background", 0, 0, 0, 0);
    gl_draw_fullscreen(gl);
    target_give_back(&sum);
    target_give_back(&veil);
}

static struct target *finish_picture(struct frame *frame, struct target *color)
{
    frame_stage(frame, "resolve");
    struct target *picture = target_take(frame->gl, GL_RGBA8, color->width, color->height);
    target_draw_to(picture);
    struct defines defines = {0};
    define_if(&defines, true, "FINISH_PICTURE");
    program_use_fullscreen(frame->gl, "resolve.frag", &defines);
    program_bind(frame->gl, "u_source", color->texture, 0);
    gl_draw_fullscreen(frame->gl);
    target_give_back(&color);
    return picture;
}

void pass_resolve(struct frame *frame)
{
    if (frame->picture)
        return;
    frame_stage(frame, "resolve");
    gbuffer_end(&frame->gbuffer);
    target_give_back(&frame->lights.volume_light);
    target_give_back(&frame->hiding);
    if (frame->needs.radiance)
        resolve_layer(frame, LAYER_RADIANCE, GL_RGBA32F);
    if (frame->needs.glow)
        resolve_layer(frame, LAYER_GLOW, GL_RGBA32F);
    if (!frame->needs.picture)
        return;
    bool effects = frame->job->post_count;
    resolve_layer(frame, LAYER_COLOR, effects ? post_format(frame->gl) : GL_RGBA8);
    struct target *color = frame->sum.of[LAYER_COLOR];
    frame->picture = effects ? finish_picture(frame, pass_post(frame, color)) : color;
}
