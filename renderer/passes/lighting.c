#include "renderer/passes/meshes.h"

void pass_local_lights(struct frame *frame)
{
    const struct lights *lights = &frame->lights;
    if (lights->local_count == 0)
        return;
    if (lights->by_volumes) {
        frame_stage(frame, "volumes");
        pass_volumes(frame);
    } else {
        frame_stage(frame, "tiles");
        pass_tiles(frame, false);
    }
}

static struct defines shading_defines(const struct frame *frame, bool forward)
{
    enum tone_map tone_map = frame->job->settings.tone_map;
    struct defines defines = forward ? (struct defines){0} : frame_defines(frame);
    lights_define(frame, forward, &defines);
    define_if(&defines, tone_map == TONE_MAP_NEUTRAL, "TONE_MAP_NEUTRAL");
    define_if(&defines, tone_map == TONE_MAP_ACES, "TONE_MAP_ACES");
    define_if(&defines, frame->needs.radiance, "RADIANCE");
    return defines;
}

static bool any_flagged(const struct draw_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct draw *draw = list->items[i].draw;
        if (draw->shadow_catcher || draw->surface->material.unlit ||
            draw->geometry->mesh->topology != TOPOLOGY_TRIANGLES)
            return true;
    }
    return false;
}

/* Into what is attached, which includes the depth copy: it keeps empty pixels from being shaded. */
static void light_gbuffer(struct frame *frame, enum blend blend, bool finish_picture)
{
    if (frame->opaque.count == 0)
        return;
    struct defines defines = shading_defines(frame, false);
    define_if(&defines, frame->ssao, "SSAO");
    define_if(&defines, any_flagged(&frame->opaque), "FLAGGED");
    define_if(&defines, finish_picture, "FINISH_PICTURE");
    gl_set_state(
        (struct gl_state){.depth_test = GL_LESS, .blend = blend, .scissor = &frame->covered});
    program_use_fullscreen(frame->gl, "lighting.frag", &defines);
    frame_bind(frame);
    float background[4];
    frame_background(frame, background);
    program_set(frame->gl, "u_background", background);
    gl_draw_fullscreen(frame->gl);
}

static float srgb_from_linear(double value)
{
    return (float)(value < 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055);
}

/* The plain case needs no float target and no further pass. */
static void shade_to_picture(struct frame *frame)
{
    struct target *depth = gbuffer_depth_copy(frame);
    frame->picture = target_take(frame->gl, GL_RGBA8, frame->view->width, frame->view->height);
    targets_attach(&frame->picture, 1, depth);
    gl_set_state((struct gl_state){0});
    const double *background = frame->setting->background.value;
    float color[4] = {[3] = (float)background[3]};
    for (int i = 0; i < 3 && background[3] > 0; i++)
        color[i] = srgb_from_linear(background[i]);
    glClearBufferfv(GL_COLOR, 0, color);
    light_gbuffer(frame, BLEND_OFF, true);
}

static void attach_layers(struct layers layers, const struct target *depth)
{
    targets_attach((struct target *[]){layers.color, layers.radiance}, layers.radiance ? 2 : 1,
                   depth);
}

static struct layers take_cleared_layers(struct frame *frame)
{
    struct gl *gl = frame->gl;
    int width = frame->view->width, height = frame->view->height;
    struct layers layers = {.color = target_take(gl, target_sum_format(gl), width, height)};
    if (frame->needs.radiance)
        layers.radiance = target_take(gl, target_sum_format(gl), width, height);
    attach_layers(layers, NULL);
    gl_set_state((struct gl_state){0});
    targets_clear();
    return layers;
}

static void draw_blended(struct frame *frame, struct layers layers)
{
    frame_stage(frame, "forward");
    /* The G-buffer's own lists stay, for the light_count channel. */
    struct lights deferred = frame->lights;
    frame->lights.tile_lists = NULL;
    if (frame->lights.local_count)
        pass_tiles(frame, true);
    attach_layers(layers, frame->gbuffer.depth);
    gl_set_state((struct gl_state){.depth_test = GL_GEQUAL, .blend = BLEND_OVER});
    struct defines defines = shading_defines(frame, true);
    meshes_draw(frame, &frame->blended, MESHES_FORWARD, &defines);
    target_give_back(&frame->lights.tile_lists);
    frame->lights = deferred;
}

static void add_to_sum(struct frame *frame, struct target *sum, struct target **sample)
{
    if (!sum)
        return;
    targets_attach(&sum, 1, NULL);
    gl_set_state((struct gl_state){.blend = BLEND_ADD, .scissor = &frame->covered});
    program_use_fullscreen(frame->gl, "resolve.frag", NULL);
    program_bind(frame->gl, "u_source", (*sample)->texture, 0);
    PROGRAM_SET(frame->gl, "u_scale", 1);
    gl_draw_fullscreen(frame->gl);
    target_give_back(sample);
}

void pass_shade(struct frame *frame)
{
    frame_stage(frame, "lighting");
    const struct job *job = frame->job;
    bool several = job->settings.samples > 1;
    if (!several && !frame->needs.radiance && !job->post_count && !frame->blended.count &&
        !frame_shows_sky(frame)) {
        shade_to_picture(frame);
        return;
    }
    if (!frame->sum.color)
        frame->sum = take_cleared_layers(frame);
    /* Blended surfaces must cover their own sample only, not the sum of those before. */
    bool apart = several && frame->blended.count;
    struct layers layers = apart ? take_cleared_layers(frame) : frame->sum;
    attach_layers(layers, gbuffer_depth_copy(frame));
    light_gbuffer(frame, several && !apart ? BLEND_ADD : BLEND_OFF, false);
    if (frame->blended.count)
        draw_blended(frame, layers);
    if (apart) {
        add_to_sum(frame, frame->sum.color, &layers.color);
        add_to_sum(frame, frame->sum.radiance, &layers.radiance);
    }
}
