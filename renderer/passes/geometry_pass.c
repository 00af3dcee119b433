#include "renderer/passes/meshes.h"

static void fill_gbuffer(struct frame *frame, const struct draw_list *list)
{
    struct defines defines = frame_defines(frame);
    define_if(&defines, frame->previous_scene && frame->gbuffer.targets[GBUFFER_PROBE], "MOTION");
    gl_set_state((struct gl_state){.depth_test = GL_GREATER, .depth_write = true});
    meshes_draw(frame, list, MESHES_GBUFFER, &defines);
}

void pass_geometry(struct frame *frame, bool with_data)
{
    frame_stage(frame, "geometry");
    gbuffer_begin(frame, with_data);
    fill_gbuffer(frame, &frame->opaque);
}

void pass_blended_data(struct frame *frame)
{
    if (frame->blended.count == 0)
        return;
    frame_stage(frame, "geometry");
    gbuffer_attach(&frame->gbuffer);
    fill_gbuffer(frame, &frame->blended);
    target_give_back(&frame->gbuffer.depth_copy);
}
