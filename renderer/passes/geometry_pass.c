#include "renderer/passes/meshes.h"

#include "base/memory.h"

#include <stdlib.h>

/* A device with too few draw buffers draws the meshes again for the rest. */
static void fill_gbuffer(struct frame *frame, const struct draw_list *list,
                         enum mesh_purpose purpose)
{
    struct defines defines = {0};
    for (enum gbuffer_target next = 0; gbuffer_attach_next(frame, &next, &defines);
         defines = (struct defines){0}) {
        define_if(&defines, frame->previous_scene && frame->gbuffer.targets[GBUFFER_PROBE],
                  "MOTION");
        gl_set_state((struct gl_state){.depth_test = GL_GEQUAL, .depth_write = true});
        meshes_draw(frame, list, purpose, &defines);
    }
}

/* Where maps overlap several times, drawing the triangles twice is cheaper for a CPU than reading
 * texels that end up hidden. */
static void lay_depth_first(struct frame *frame)
{
    double pixels = rect_area(frame->covered) * frame->whole_view->height / frame->view->height;
    if (!frame->gl->device.tuned_for_cpu || !frame->gl->device.clip_control ||
        !frame_overlaps_much(frame) || (double)frame->survey.vertex_count > pixels / 2)
        return;
    struct draw_list solid = {memory_zeroed(frame->opaque.count, sizeof *solid.items), 0};
    for (size_t i = 0; i < frame->opaque.count; i++) {
        const struct draw *draw = frame->opaque.items[i].draw;
        if (draw->surface->material.alpha_mode == ALPHA_OPAQUE &&
            draw->geometry->mesh->topology == TOPOLOGY_TRIANGLES)
            solid.items[solid.count++] = frame->opaque.items[i];
    }
    targets_attach(NULL, 0, frame->gbuffer.depth);
    gl_set_state((struct gl_state){.depth_test = GL_GREATER, .depth_write = true});
    meshes_draw(frame, &solid, MESHES_DEPTH, &(struct defines){0});
    free(solid.items);
}

void pass_geometry(struct frame *frame, enum gbuffer_use use)
{
    frame_stage(frame, "geometry");
    gbuffer_begin(frame, use);
    lay_depth_first(frame);
    fill_gbuffer(frame, &frame->opaque, MESHES_GBUFFER);
}

void pass_blended_data(struct frame *frame)
{
    if (frame->blended.count == 0)
        return;
    frame_stage(frame, "geometry");
    fill_gbuffer(frame, &frame->blended, MESHES_BLENDED_DATA);
    target_give_back(&frame->gbuffer.depth_copy);
}
