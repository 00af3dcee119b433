/* Stencil light volumes: each light's sphere marks the pixels whose surface is inside it, and only
 * those are shaded. Counting the faces behind the surface holds with the camera inside too. */
#include "renderer/passes/frame.h"

static void draw_sphere(struct frame *frame, const struct local_light *light)
{
    /* The shape's radius is a half, and its flat faces must clear the true sphere. */
    double scale = 2 * light->radius / pow(cos(M_PI / LIGHT_VOLUME_SEGMENTS), 2);
    PROGRAM_SET(frame->gl, "u_sphere", (float)light->center.x, (float)light->center.y,
                (float)light->center.z, (float)scale);
    geometry_draw(frame->light_volume, NULL, geometry_whole(frame->light_volume));
}

static void mark(struct frame *frame, const struct program *program,
                 const struct local_light *light)
{
    gl_set_state(
        (struct gl_state){.depth_test = GL_GEQUAL, .no_color = true, .scissor = &frame->covered});
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_ALWAYS, 0, 0xff);
    glStencilOpSeparate(GL_BACK, GL_KEEP, GL_INCR_WRAP, GL_KEEP);
    glStencilOpSeparate(GL_FRONT, GL_KEEP, GL_DECR_WRAP, GL_KEEP);
    program_use(frame->gl, program);
    draw_sphere(frame, light);
}

/* Also wipes the marks, for the next light. */
static void shade(struct frame *frame, const struct program *program,
                  const struct local_light *light)
{
    gl_set_state((struct gl_state){.blend = BLEND_ADD, .scissor = &frame->covered});
    glEnable(GL_CULL_FACE);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_NOTEQUAL, 0, 0xff);
    glStencilOp(GL_KEEP, GL_ZERO, GL_ZERO);
    program_use(frame->gl, program);
    program_set(frame->gl, "u_light", (const float *)&light->light);
    draw_sphere(frame, light);
}

void pass_volumes(struct frame *frame)
{
    struct gl *gl = frame->gl;
    struct lights *lights = &frame->lights;
    frame->used_volumes = true;
    if (!lights->volume_light)
        lights->volume_light = target_take(gl, GL_RGBA32F, frame->view->width, frame->view->height);
    struct target *depth = gbuffer_depth_copy(frame);
    target_draw_to(lights->volume_light);
    targets_clear();
    targets_attach(&lights->volume_light, 1, depth);

    struct defines defines = frame_defines(frame);
    define_number(&defines, "TRAITS", lights->local_traits);
    define_relay(gl, &defines);
    const struct program *marking = program_get(gl, "volume.vert", "volume_mark.frag", NULL);
    const struct program *shading = program_get(gl, "volume.vert", "volume_light.frag", &defines);
    program_use(gl, shading);
    gbuffer_bind(&frame->gbuffer, gl);
    glFrontFace(GL_CW);
    glCullFace(GL_FRONT);
    for (size_t i = 0; i < lights->local_count; i++) {
        mark(frame, marking, &lights->locals[i]);
        shade(frame, shading, &lights->locals[i]);
    }
    glCullFace(GL_BACK);
}
