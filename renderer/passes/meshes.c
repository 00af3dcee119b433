#include "renderer/passes/meshes.h"

#include "base/memory.h"
#include "renderer/passes/material.h"
#include "renderer/resources/mesh_buffers.h"

#include <GLES2/gl2ext.h>
#include <string.h>

/* llvmpipe transforms vertices on this thread, and its other threads start only at a flush. */
enum { INDICES_PER_FLUSH = 30000 };

struct drawing {
    const struct run *run;
    const struct mesh_options *options;
    struct {
        struct mesh_variant variant;
        const struct program *program;
    } recent[16];
    size_t program_count;
    const struct draw *last; /* its material is set in the program in use */
    size_t unflushed;        /* indices */
};

static const struct program *find_program(struct drawing *drawing,
                                          const struct mesh_variant *variant)
{
    for (size_t i = 0; i < COUNT_OF(drawing->recent) && drawing->recent[i].program; i++)
        if (memcmp(&drawing->recent[i].variant, variant, sizeof *variant) == 0)
            return drawing->recent[i].program;

    struct defines defines = drawing->options->defines;
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++)
        define_if(&defines, variant->maps[slot], material_map_rows[slot].define);
#define X(member, define) define_if(&defines, variant->member, #define);
    MESH_CHOICES(X)
#undef X
    if (variant->relief_lights)
        define_number(&defines, "RELIEF_LIGHTS", variant->relief_lights);
    size_t place = drawing->program_count++ % COUNT_OF(drawing->recent);
    drawing->recent[place].variant = *variant;
    return drawing->recent[place].program =
               program_get(drawing->run->gl, "mesh.vert", drawing->options->fragment, &defines);
}

static void set_placement(const struct drawing *drawing, const struct placed_draw *placed)
{
    const struct gl *gl = drawing->run->gl;
    const struct draw *draw = placed->draw;
    program_set_matrix(gl, "u_model_view", placed->model_view);
    if (drawing->run->step->meshes->use.purpose == MESHES_SHADOW)
        return;
    program_set_matrix(gl, "u_normal_matrix", mat4_normal_matrix(&placed->model_view));
    bool mirrored = mat4_determinant(&draw->matrix) < 0;
    PROGRAM_SET(gl, "u_handedness", mirrored ? -1 : 1);
    glFrontFace(mirrored ? GL_CCW : GL_CW);
    if (draw->surface->material.double_sided)
        glDisable(GL_CULL_FACE);
    else
        glEnable(GL_CULL_FACE);

    const struct view *view = &drawing->run->view;
    double ordinal = (double)(draw - drawing->run->plan->given.scene->draws);
    PROGRAM_SET(gl, "u_signature", (float)fmod(ordinal * 0.381966, 1),
                (float)(view->ortho_height ? -view->fy : view->fy));
    PROGRAM_SET(gl, "u_order", (float)ordinal);
    PROGRAM_SET(gl, "u_ids", (float)(draw->id & 255) / 255, (float)(draw->id >> 8) / 255,
                (float)(draw->label & 255) / 255, (float)(draw->label >> 8) / 255);
}

/* Returns the geometry that has the previous frame's positions, if motion is being drawn. */
static struct geometry *set_motion(const struct drawing *drawing, const struct placed_draw *placed)
{
    const struct view *previous_view = drawing->run->plan->given.previous_view;
    if (!placed->before || !drawing->run->writes[ROLE_PROBE])
        return NULL;
    struct mat4 projection = view_projection(previous_view);
    struct mat4 model_view = mat4_multiply(&previous_view->from_world, &placed->before->matrix);
    program_set_matrix(drawing->run->gl, "u_previous_model_clip",
                       mat4_multiply(&projection, &model_view));
    struct geometry *now = placed->draw->shown, *then = placed->before->shown;
    return then->mesh->vertex_count == now->mesh->vertex_count ? then : now;
}

static void draw_runs(struct drawing *drawing, const struct placed_draw *placed,
                      struct geometry *previous)
{
    struct geometry *geometry = placed->draw->shown;
    for (size_t i = 0; i < (placed->runs ? placed->run_count : 1); i++) {
        struct index_run run = placed->runs ? placed->runs[i] : geometry_whole(geometry);
        geometry_draw(geometry, previous, run);
        drawing->unflushed += run.count;
        if (drawing->run->gl->device.can.tuned_for_cpu && drawing->unflushed > INDICES_PER_FLUSH) {
            glFlush();
            drawing->unflushed = 0;
        }
    }
}

static void use_material(struct drawing *drawing, const struct mesh_call *call)
{
    const struct run *run = drawing->run;
    const struct draw *draw = call->placed->draw, *last = drawing->last;
    const struct program *program = find_program(drawing, &call->variant);
    drawing->last = draw;
    if (!last || program != run->gl->program) {
        program_use(run->gl, program);
        if (drawing->options->list_region) {
            run_bind(run);
            program_set(run->gl, "u_region", drawing->options->list_region);
        }
    } else if (last->surface == draw->surface && draw_is_lit(last) == draw_is_lit(draw)) {
        return;
    }
    material_set(run->gl, draw,
                 (struct material_use){.alpha_cutoff = call->alpha_cutoff,
                                       .paint_is_encoded = call->variant.paint_is_encoded,
                                       .one_of_several = run->step->meshes->use.one_of_several});
}

static void draw_one(struct drawing *drawing, const struct mesh_call *call)
{
    use_material(drawing, call);
    set_placement(drawing, call->placed);
    /* The edges of a cut-out lie within its triangles. */
    const struct target *depth = drawing->run->writes[ROLE_DEPTH];
    bool each_sample = depth && depth->samples > 1 &&
                       call->placed->draw->surface->material.alpha_mode == ALPHA_MASK;
    if (each_sample)
        glEnable(GL_SAMPLE_SHADING_OES);
    draw_runs(drawing, call->placed, set_motion(drawing, call->placed));
    if (each_sample)
        glDisable(GL_SAMPLE_SHADING_OES);
}

void meshes_draw(const struct run *run, const struct mesh_options *options)
{
    struct drawing drawing = {.run = run, .options = options};
    const struct mesh_list *list = run->step->meshes;
    for (const struct mesh_call *call = list->calls; call < list->calls + list->count; call++)
        if (!options->within ||
            !rect_is_empty(rect_intersection(call->placed->rect, *options->within)))
            draw_one(&drawing, call);
}
