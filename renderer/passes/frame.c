#include "renderer/passes/frame.h"

/* The block in shaders/view.glsl. */
struct view_block {
    float projection[16], unprojection[16], to_world[16];
    float near_plane[4];
    float size[2], near, far;
    float orthographic, mip_bias, point_size, padding;
};

struct needs needs_of(const struct job *job)
{
    bool wanted[CHANNEL_COUNT] = {0};
    struct needs needs = {0};
    for (size_t i = 0; i < job->output_count; i++) {
        enum channel channel = job->outputs[i].channel;
        wanted[channel] = true;
        needs.data |= channel != CHANNEL_COLOR && channel != CHANNEL_RADIANCE;
        needs.materials |= channel != CHANNEL_DEPTH && channel != CHANNEL_DISTANCE &&
                           channel != CHANNEL_POSITION && channel != CHANNEL_RAW_DEPTH &&
                           channel != CHANNEL_ID && channel != CHANNEL_LABEL;
    }
    needs.picture = wanted[CHANNEL_COLOR];
    needs.radiance = wanted[CHANNEL_RADIANCE];
    needs.shading = needs.picture || needs.radiance;
    needs.ids = wanted[CHANNEL_ID] || wanted[CHANNEL_LABEL];
    needs.uvs = wanted[CHANNEL_UV];
    needs.errors = wanted[CHANNEL_NORMAL_ERROR] || wanted[CHANNEL_POSITION_ERROR];
    needs.light_count = wanted[CHANNEL_LIGHT_COUNT];
    needs.emission = needs.shading || wanted[CHANNEL_EMISSION];
    needs.raw_targets =
        wanted[CHANNEL_TARGET0] || wanted[CHANNEL_TARGET1] || wanted[CHANNEL_TARGET2];
    needs.ssao = job->settings.ssao.enabled && (needs.shading || wanted[CHANNEL_SSAO]);
    if (needs.picture)
        post_add_needs(job, &needs);
    return needs;
}

struct defines frame_defines(const struct frame *frame)
{
    struct defines defines = {0};
    define_if(&defines, frame->job->settings.reconstruct == RECONSTRUCT_FRUSTUM,
              "RECONSTRUCT_FRUSTUM");
    gbuffer_define(&frame->gbuffer, &defines);
    return defines;
}

struct defines frame_shading_defines(const struct frame *frame, struct defines defines,
                                     enum local_lighting local)
{
    enum tone_map tone_map = frame->job->settings.tone_map;
    lights_define(frame, local, &defines);
    define_if(&defines, tone_map == TONE_MAP_NEUTRAL, "TONE_MAP_NEUTRAL");
    define_if(&defines, tone_map == TONE_MAP_ACES, "TONE_MAP_ACES");
    return defines;
}

void frame_bind(struct frame *frame)
{
    gbuffer_bind(&frame->gbuffer, frame->gl);
    program_set(frame->gl, "u_region", frame->list_region);
    lights_bind(frame);
    if (frame->ssao)
        program_bind(frame->gl, "u_ssao", frame->ssao->texture, 0);
}

void frame_stage(struct frame *frame, const char *stage)
{
    stopwatch_switch(frame->stopwatch, frame->gl, stage);
}

/* Makes the passes draw one of so many samples. They lie on a rotated grid, where no two share a
 * row or a column; a single one is at the pixel's centre. */
static void aim(struct frame *frame, int sample, int samples)
{
    int side = (int)lround(sqrt(samples)), row = sample / side, column = sample % side;
    frame->one_of_several = samples > 1;
    struct view *view = &frame->sample_view;
    *view = *frame->view;
    view->cx -= (column * side + row + 0.5) / samples - 0.5;
    view->cy -= (row * side + side - column - 0.5) / samples - 0.5;
    struct vec3 corner = view_point_at(view, 0, 0, view->near);
    struct vec3 extent =
        vec3_sub(view_point_at(view, view->width, view->height, view->near), corner);
    struct view_block block = {
        .near_plane = {(float)corner.x, (float)corner.y, (float)extent.x, (float)extent.y},
        .size = {(float)view->width, (float)view->height},
        .near = (float)view->near,
        .far = (float)view->far,
        .orthographic = view->ortho_height != 0,
        /* Several samples filter a texture themselves, so each may read a sharper mipmap. Their
         * biases spread over one level, which blends the two nearest. */
        .mip_bias = (float)((sample + 0.5) / samples - 0.5 - 0.5 * log2(samples)),
        .point_size = 1 + roundf((float)frame->job->height / 500),
    };
    struct mat4 projection = view_projection(view), unprojection = view_unprojection(view);
    mat4_store(&projection, block.projection);
    mat4_store(&unprojection, block.unprojection);
    mat4_store(&view->pose, block.to_world);
    gl_set_uniform_block(frame->gl, UNIFORM_BLOCK_VIEW, &block, sizeof block);
}

/* All that is taken at the pixels' centres: the picture too, if it has one sample. */
static void render_centres(struct frame *frame)
{
    const struct needs *needs = &frame->needs;
    bool shades = needs->shading && frame->job->settings.samples == 1;
    if (!shades && !needs->data && !needs->guide && !needs->ssao)
        return;
    pass_geometry(frame, GBUFFER_FOR_CENTRES);
    if (needs->ssao)
        pass_ssao(frame);
    if (shades || needs->light_count)
        pass_local_lights(frame);
    if (shades)
        pass_shade(frame);
    if (needs->data || needs->guide)
        pass_blended_data(frame);
    if (needs->guide)
        pass_guide(frame);
    if (needs->data)
        pass_channels(frame);
}

/* Four samples can share one pass, which shades more than one of them only on edges. Otherwise the
 * frame is drawn once for each sample. The choice goes by the job's settings and lights, so that
 * neither a moving camera nor an object changes it. */
static int count_passes(const struct frame *frame)
{
    enum { MOST_MULTISAMPLED_PIXELS = 3840 * 2160 };
    const struct job *job = frame->job;
    /* It cannot serve volumes, and `tiled` must match those. */
    bool possible = job->settings.samples == 4 && frame->gl->device.multisampling &&
                    job->settings.lighting == LIGHTING_AUTO;
    /* It would leave a shadow's edge stepped, and it takes four times the memory. */
    bool worse =
        frame->lights.shadowed_count || (size_t)job->width * job->height > MOST_MULTISAMPLED_PIXELS;
    return possible && !worse ? 1 : job->settings.samples;
}

static void render_samples(struct frame *frame)
{
    for (int pass = 0; pass < frame->pass_count; pass++) {
        aim(frame, pass, frame->pass_count);
        pass_geometry(frame,
                      frame->pass_count > 1 ? GBUFFER_FOR_ONE_SAMPLE : GBUFFER_FOR_FOUR_SAMPLES);
        pass_local_lights(frame);
        pass_shade(frame);
    }
}

bool frame_render_view(struct frame *frame, struct error *err)
{
    const struct needs *needs = &frame->needs;
    draw_lists_build(frame);
    bool ok = lights_prepare(frame, err);
    if (ok) {
        frame->pass_count = count_passes(frame);
        aim(frame, 0, 1);
        if (needs->shading)
            pass_shadows(frame);
        lights_upload(frame);
        render_centres(frame);
        if (needs->shading && frame->job->settings.samples > 1)
            render_samples(frame);
        if (needs->shading) {
            aim(frame, 0, 1);
            pass_resolve(frame);
            pass_read_picture(frame);
        }
    }
    targets_end_frame(frame->gl);
    programs_trim(frame->gl);
    arena_release(&frame->arena);
    return ok && gl_check(frame->gl, err);
}
