#include "renderer/passes/meshes.h"

#include "base/memory.h"
#include "renderer/passes/instances.h"
#include "renderer/passes/material.h"
#include "renderer/passes/variants.h"

#include <stdlib.h>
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
    variant_define(variant, &defines);
    size_t place = drawing->program_count++ % COUNT_OF(drawing->recent);
    drawing->recent[place].variant = *variant;
    return drawing->recent[place].program =
               program_get(drawing->run->gl, "mesh.vert", drawing->options->fragment, &defines);
}

static void set_sides(const struct drawing *drawing, const struct draw *draw)
{
    if (drawing->run->step->meshes->use.purpose == MESHES_SHADOW)
        return;
    PROGRAM_SET(drawing->run->gl, "u_handedness", draw->mirrored ? -1 : 1);
    glFrontFace(draw->mirrored ? GL_CCW : GL_CW);
    if (draw->surface->material.double_sided)
        glDisable(GL_CULL_FACE);
    else
        glEnable(GL_CULL_FACE);
}

/* The geometry that has the previous frame's positions, if motion is being drawn. */
static struct geometry *previous_geometry(const struct run *run, const struct placed_draw *placed)
{
    if (!run_draws_motion(run))
        return NULL;
    struct geometry *now = placed->draw->shown, *then = placed->before->shown;
    return then->mesh->vertex_count == now->mesh->vertex_count ? then : now;
}

static void flush_now_and_then(struct drawing *drawing, size_t indices_drawn)
{
    drawing->unflushed += indices_drawn;
    if (drawing->run->gl->device.can.tuned_for_cpu && drawing->unflushed > INDICES_PER_FLUSH) {
        glFlush();
        gl_settle(drawing->run->gl);
        drawing->unflushed = 0;
    }
}

static void draw_kept(struct drawing *drawing, const struct placed_draw *placed,
                      struct instance_range instance)
{
    struct geometry *geometry = placed->draw->shown;
    struct geometry *previous = previous_geometry(drawing->run, placed);
    uint32_t indices[STREAMED_INDICES];
    for (size_t next = 0, count; (count = mesh_pick_indices(geometry->mesh, placed->kept, &next,
                                                            indices, COUNT_OF(indices)));) {
        geometry_draw_indices(geometry, previous, drawing->run->gl->index_stream, indices, count,
                              instance);
        flush_now_and_then(drawing, count);
    }
}

static void draw_runs(struct drawing *drawing, const struct placed_draw *placed,
                      struct instance_range instances)
{
    struct geometry *geometry = placed->draw->shown;
    struct geometry *previous = previous_geometry(drawing->run, placed);
    for (size_t i = 0; i < (placed->runs ? placed->run_count : 1); i++) {
        struct index_run run = placed->runs ? placed->runs[i] : geometry_whole(geometry);
        geometry_draw(geometry, previous, run, instances);
        flush_now_and_then(drawing, run.count * instances.count);
    }
}

/* On a CPU in portions, so that the rasteriser's threads have work meanwhile. */
static void draw_instances(struct drawing *drawing, const struct placed_draw *placed,
                           struct instance_range left)
{
    size_t most = drawing->run->gl->device.can.tuned_for_cpu
                      ? 1 + INDICES_PER_FLUSH / (1 + placed->draw->shown->mesh->index_count)
                      : left.count;
    while (left.count) {
        struct instance_range portion = left;
        portion.count = left.count < most ? left.count : most;
        draw_runs(drawing, placed, portion);
        left.first += portion.count;
        left.count -= portion.count;
    }
}

static bool share_uniforms(const struct run *run, const struct draw *a, const struct draw *b)
{
    return (run_draws_motion(run) ? a->surface == b->surface
                                  : a->surface->family == b->surface->family) &&
           a->shadow_catcher == b->shadow_catcher && draw_is_lit(a) == draw_is_lit(b) &&
           draw_has_blended_parts(a) == draw_has_blended_parts(b);
}

static void use_material(struct drawing *drawing, const struct mesh_call *call)
{
    const struct run *run = drawing->run;
    const struct draw *draw = call->placed->draw, *last = drawing->last;
    const struct mesh_variant *drawn =
        variant_drawn(run->plan->general_variants, run->step->meshes->use.purpose, &call->variant);
    const struct program *program = find_program(drawing, drawn);
    drawing->last = draw;
    if (!last || program != run->gl->program) {
        program_use(run->gl, program);
        program_set(run->gl, "u_sample_offsets", (const float *)run->gl->sample_offsets);
        if (drawing->options->set_uniforms)
            drawing->options->set_uniforms(run);
        if (drawing->options->list_region) {
            run_bind(run);
            program_set(run->gl, "u_region", drawing->options->list_region);
        }
    } else if (!drawn->general && share_uniforms(run, last, draw)) {
        return;
    }
    if (drawn->general)
        variant_switch(run->gl, &call->variant);
    material_set(run->gl, draw,
                 (struct material_use){.alpha_cutoff = call->alpha_cutoff,
                                       .fineness = view_fineness(&run->view),
                                       .paint_is_encoded = call->variant.paint_is_encoded,
                                       .general = drawn->general,
                                       .one_of_several = run->step->meshes->use.one_of_several});
}

static void draw_call(struct drawing *drawing, const struct mesh_call *call,
                      struct instance_range instances)
{
    use_material(drawing, call);
    set_sides(drawing, call->placed->draw);
    if (call->placed->kept)
        draw_kept(drawing, call->placed, instances);
    else
        draw_instances(drawing, call->placed, instances);
}

void meshes_draw(const struct run *run, const struct mesh_options *options)
{
    struct drawing drawing = {.run = run, .options = options};
    const struct mesh_list *list = run->step->meshes;
    struct instance_range *ranges = instances_upload(run, options->within);
    for (size_t i = 0; i < list->count; i++)
        if (ranges[i].count)
            draw_call(&drawing, &list->calls[i], ranges[i]);
    free(ranges);
}
