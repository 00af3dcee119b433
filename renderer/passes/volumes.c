#include "renderer/passes/volumes.h"

#include "renderer/resources/mesh_buffers.h"

static void draw_sphere(const struct run *run, const struct local_light *light)
{
    /* The shape's radius is a half, and its flat faces must clear the true sphere. */
    double scale = 2 * light->radius / pow(cos(M_PI / LIGHT_VOLUME_SEGMENTS), 2);
    PROGRAM_SET(run->gl, "u_sphere", (float)light->center.x, (float)light->center.y,
                (float)light->center.z, (float)scale);
    geometry_draw(run->plan->given.light_volume, NULL,
                  geometry_whole(run->plan->given.light_volume), (struct instance_range){0});
}

static void mark(const struct run *run, const struct program *program,
                 const struct local_light *light)
{
    gl_set_state((struct gl_state){
        .depth_test = GL_GEQUAL, .no_color = true, .scissor = &run->step->view->draws.covered});
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_ALWAYS, 0, 0xff);
    glStencilOpSeparate(GL_BACK, GL_KEEP, GL_INCR_WRAP, GL_KEEP);
    glStencilOpSeparate(GL_FRONT, GL_KEEP, GL_DECR_WRAP, GL_KEEP);
    program_use(run->gl, program);
    draw_sphere(run, light);
}

/* Also wipes the marks, for the next light. */
static void shade(const struct run *run, const struct program *program,
                  const struct local_light *light)
{
    gl_set_state((struct gl_state){.blend = BLEND_ADD, .scissor = &run->step->view->draws.covered});
    glEnable(GL_CULL_FACE);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_NOTEQUAL, 0, 0xff);
    glStencilOp(GL_KEEP, GL_ZERO, GL_ZERO);
    program_use(run->gl, program);
    program_set(run->gl, "u_light", (const float *)&light->light);
    draw_sphere(run, light);
}

void pass_volumes(struct run *run)
{
    struct gl *gl = run->gl;
    const struct lights *lights = &run->step->view->lights;
    run_attach(run);
    struct defines defines = run_defines(run);
    define_number(&defines, "TRAITS", lights->local_traits);
    define_relay(gl, &defines);
    const struct program *marking = program_get(gl, "volume.vert", "volume_mark.frag", NULL);
    const struct program *shading = program_get(gl, "volume.vert", "volume_light.frag", &defines);
    program_use(gl, shading);
    run_bind(run);
    glFrontFace(GL_CW);
    glCullFace(GL_FRONT);
    for (size_t i = 0; i < lights->local_count; i++) {
        mark(run, marking, &lights->locals[i]);
        shade(run, shading, &lights->locals[i]);
    }
    glCullFace(GL_BACK);
}
