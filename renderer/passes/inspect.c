#include "renderer/passes/inspect.h"

#include "base/memory.h"
#include "renderer/passes/meshes.h"
#include "renderer/plan/inspection.h"

void pass_inspect(struct run *run)
{
    struct inspection *inspection = memory_zeroed(1, sizeof *inspection);
    gl_set_storage(run->gl, STORAGE_LISTS, inspection, sizeof *inspection);
    /* As large as the frame, so that the primitive is rounded and filtered as it is there. */
    targets_attach(NULL, 0, NULL);
    glFramebufferParameteri(GL_DRAW_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_WIDTH, run->view.width);
    glFramebufferParameteri(GL_DRAW_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_HEIGHT, run->view.height);
    glViewport(0, 0, run->view.width, run->view.height);
    gl_set_state((struct gl_state){.scissor = &run->step->view->draws.covered});
    meshes_draw(run, &(struct mesh_options){.fragment = "inspect.frag"});
    gl_read_storage(run->gl, STORAGE_LISTS, inspection, sizeof *inspection);
    run->outputs->pixels = inspection;
}
