#include "renderer/passes/outputs.h"

#include "base/memory.h"
#include "base/simd.h"
#include "renderer/encode/encode.h"

#include <stdio.h>
#include <string.h>

void pass_channel(struct run *run)
{
    const struct job_output *output = &run->plan->given.job->outputs[run->step->index];
    const struct channel_row *row = &channel_rows[output->channel];
    struct defines defines = run_defines(run);
    char name[64];
    snprintf(name, sizeof name, "CHANNEL_%s", row->name);
    define_if(&defines, true, name);
    define_if(&defines, output->space == SPACE_WORLD, "WORLD_SPACE");
    define_if(&defines, run->reads[ROLE_TILE_LISTS], "TILED_LIGHTS");
    run_use_fullscreen(run, "channel.frag", &defines);
    gl_set_state((struct gl_state){.scissor = &run->step->view->draws.covered});
    gl_draw_fullscreen(run->gl);
}

/* Takes over the view's pixels, which may be one band of the output. */
static void deliver(const struct run *run, struct raster raster)
{
    const struct job *job = run->plan->given.job;
    struct raster *output = &run->outputs[run->step->index];
    if (run->view.height == job->height) {
        *output = raster;
        return;
    }
    enum channel channel = job->outputs[run->step->index].channel;
    size_t row_bytes = raster_pixel_bytes(channel_raster_type(channel)) * job->width;
    if (!output->pixels)
        output->pixels = memory_resize(NULL, job->height, row_bytes);
    memcpy((char *)output->pixels + run->step->view->top * row_bytes, raster.pixels,
           run->view.height * row_bytes);
    raster_release(raster);
}

void pass_read(struct run *run)
{
    const struct target *source = run->reads[ROLE_SOURCE];
    size_t pixels = (size_t)run->view.width * run->view.height;
    if (!source)
        deliver(run, (struct raster){.pixels = memory_zeroed(pixels, 4)});
    else if (run->view.height == run->plan->given.job->height)
        deliver(run, readback_start(run->gl, source));
    else /* a band is copied at once */
        deliver(run, readback_take(run->gl, source));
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

void pass_read_depth(struct run *run)
{
    float *depths = target_read_depth(run->reads[ROLE_SOURCE]);
    linearise_depths(&run->view, depths);
    deliver(run, (struct raster){.pixels = depths});
}
