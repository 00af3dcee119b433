#include "renderer/passes/trace.h"

#include "renderer/passes/meshes.h"

static void set_lenses(const struct run *run)
{
    const struct view *now = run->plan->given.view, *next = run->plan->given.next_view;
    PROGRAM_SET(run->gl, "u_lenses", (float)now->fx, (float)-now->fy, now->ortho_height != 0, 0,
                (float)next->fx, (float)-next->fy, next->ortho_height != 0, 0);
    PROGRAM_SET(run->gl, "u_centre_shift", (float)(next->cx - now->cx),
                (float)(next->cy - now->cy));
}

void pass_trace(struct run *run)
{
    bool flow = run->plan->given.job->outputs[run->step->index].channel == CHANNEL_FLOW;
    run_attach(run);
    gl_set_state((struct gl_state){.depth_test = GL_GEQUAL});
    struct mesh_options options = {.fragment = "trace.frag",
                                   .set_uniforms = flow ? set_lenses : NULL};
    define_if(&options.defines, true, "MOTION");
    define_if(&options.defines, flow, "FLOW");
    define_if(&options.defines, flow && run->plan->given.lens_flow, "LENS_FLOW");
    meshes_draw(run, &options);
}
