#include "renderer/passes/geometry.h"

#include "renderer/passes/instances.h"
#include "renderer/passes/meshes.h"

void pass_shadow_map(struct run *run)
{
    const struct target *maps = run->writes[ROLE_SHADOW_MAPS];
    targets_attach(NULL, 0, NULL);
    glFramebufferTextureLayer(GL_DRAW_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, maps->texture, 0,
                              (GLint)run->step->index);
    glViewport(0, 0, maps->width, maps->height);
    gl_set_state((struct gl_state){.depth_test = GL_GREATER, .depth_write = true});
    targets_clear();
    /* Back by the depth that a surface gains across the filter, which is free of any scale. */
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(-2, -16);
    struct mesh_options options = {.fragment = "caster.frag"};
    define_if(&options.defines, true, "SHADOW_PASS");
    meshes_draw(run, &options);
}

void pass_depth(struct run *run)
{
    run_attach(run);
    gl_set_state((struct gl_state){.depth_test = GL_GREATER, .depth_write = true});
    meshes_draw(run, &(struct mesh_options){.fragment = "caster.frag"});
}

void pass_geometry(struct run *run)
{
    run_attach(run);
    if (run->writes[ROLE_DEPTH]->samples > 1)
        targets_note_sample_offsets(run->gl);
    gl_set_state((struct gl_state){.depth_test = GL_GEQUAL, .depth_write = true});
    struct mesh_options options = {.fragment = "gbuffer.frag", .defines = run_defines(run)};
    run_define_writes(run, &options.defines);
    define_if(&options.defines, run_draws_motion(run), "MOTION");
    meshes_draw(run, &options);
}

void pass_mask(struct run *run)
{
    const struct rect *covered = &run->step->view->draws.covered;
    if (run->reads[ROLE_DEPTH]->samples == 1) {
        target_copy_depth(run->writes[ROLE_MASK], run->reads[ROLE_DEPTH], *covered);
        return;
    }
    struct defines defines = run_defines(run);
    define_if(&defines, run->step->index == MASK_EDGES, "EDGES");
    define_if(&defines, run->step->index == MASK_CENTRES, "CENTRES");
    targets_attach(NULL, 0, run->writes[ROLE_MASK]);
    gl_set_state(
        (struct gl_state){.depth_test = GL_ALWAYS, .depth_write = true, .scissor = covered});
    program_use_fullscreen(run->gl, "mask.frag", &defines);
    run_bind(run);
    gl_draw_fullscreen(run->gl);
}
