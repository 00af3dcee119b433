/* Reads the job's outputs back, as the rasters of renderer/encode/encode.h. */
#include "renderer/passes/frame.h"

#include "base/memory.h"
#include "base/simd.h"
#include "renderer/encode/encode.h"

#include <stdio.h>

static struct raster decode_channel(struct frame *frame, const struct job_output *output)
{
    struct gl *gl = frame->gl;
    struct defines defines = frame_defines(frame);
    char name[32];
    snprintf(name, sizeof name, "CHANNEL_%s", channel_names[output->channel]);
    define_if(&defines, true, name);
    define_if(&defines, output->space == SPACE_WORLD, "WORLD_SPACE");
    if (output->channel == CHANNEL_LIGHT_COUNT)
        lights_define(frame, lights_for_gbuffer(&frame->lights), &defines);
    if (output->channel == CHANNEL_SSAO) {
        define_if(&defines, frame->ssao, "SSAO");
        if (!frame->ssao)
            warnings_add(frame->warnings, "the channel ssao is 1 throughout: settings.ssao is off");
    }

    bool vector = channel_raster_type(output->channel) == RASTER_VECTOR;
    struct target *target =
        target_take(gl, vector ? GL_RGBA32F : GL_RGBA8, frame->view->width, frame->view->height);
    target_draw_to(target);
    targets_clear();
    gl_set_state((struct gl_state){.scissor = &frame->covered});
    program_use_fullscreen(gl, "channel.frag", &defines);
    frame_bind(frame);
    gl_draw_fullscreen(gl);
    struct raster raster = readback_take(frame->gl, target);
    target_give_back(&target);
    return raster;
}

/* As position_from_depth in shaders/view.glsl, for z alone. */
static void linearise_depths(const struct view *view, float *depths)
{
    struct mat4 inverse = view_unprojection(view);
    float z_gain = (float)-inverse.m[2][2], z_base = (float)-inverse.m[2][3];
    float w_gain = (float)inverse.m[3][2], w_base = (float)inverse.m[3][3];
    size_t count = (size_t)view->width * view->height, i = 0;
    for (; i + 4 <= count; i += 4) {
        f32x4 raw = (f32x4)u8x16_load(depths + i);
        f32x4 metres = (raw * z_gain + z_base) / (raw * w_gain + w_base);
        u8x16_store(depths + i, (u8x16)((i32x4)metres & (raw > 0)));
    }
    for (; i < count; i++)
        if (depths[i] > 0)
            depths[i] = (depths[i] * z_gain + z_base) / (depths[i] * w_gain + w_base);
}

/* For the channel that datasets ask for most, a CPU saves a whole pass this way. */
static struct raster read_depth(struct frame *frame, const struct job_output *output)
{
    const struct device *device = &frame->gl->device;
    if (!device->tuned_for_cpu || !device->depth_reading ||
        frame->job->settings.reconstruct == RECONSTRUCT_FRUSTUM)
        return decode_channel(frame, output);
    float *depths = target_read_depth(frame->gbuffer.depth);
    linearise_depths(frame->view, depths);
    return (struct raster){.pixels = depths};
}

static struct raster read_channel(struct frame *frame, const struct job_output *output)
{
    struct target *const *targets = frame->gbuffer.targets;
    switch (output->channel) {
    case CHANNEL_COLOR:
    case CHANNEL_RADIANCE:
        return (struct raster){0};
    case CHANNEL_DEPTH:
        return read_depth(frame, output);
    case CHANNEL_ID:
    case CHANNEL_LABEL:
        return readback_take(frame->gl, targets[GBUFFER_IDS]);
    case CHANNEL_TARGET0:
        return readback_take(frame->gl, targets[GBUFFER_PAINT]);
    case CHANNEL_TARGET1:
        return readback_take(frame->gl, targets[GBUFFER_SURFACE]);
    case CHANNEL_TARGET2:
        if (targets[GBUFFER_NORMAL])
            return readback_take(frame->gl, targets[GBUFFER_NORMAL]);
        warnings_add(frame->warnings, "the channel target2 is empty: the layout %s has two targets",
                     layout_names[frame->gbuffer.layout]);
        return (struct raster){
            .pixels = memory_zeroed((size_t)frame->view->width * frame->view->height, 4)};
    default:
        return decode_channel(frame, output);
    }
}

void pass_channels(struct frame *frame)
{
    frame_stage(frame, "channels");
    for (size_t i = 0; i < frame->job->output_count; i++)
        frame->rasters[i] = read_channel(frame, &frame->job->outputs[i]);
}

void pass_read_picture(struct frame *frame)
{
    frame_stage(frame, "readback");
    for (size_t i = 0; i < frame->job->output_count; i++) {
        enum channel channel = frame->job->outputs[i].channel;
        if (channel == CHANNEL_COLOR || channel == CHANNEL_RADIANCE)
            frame->rasters[i] =
                readback_take(frame->gl, channel == CHANNEL_COLOR ? frame->picture
                                                                  : frame->sum.of[LAYER_RADIANCE]);
    }
}
