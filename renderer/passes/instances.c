#include "renderer/passes/instances.h"

#include "base/memory.h"
#include "renderer/passes/material.h"

#include <assert.h>
#include <stdlib.h>

struct instance {
    float rows[3][4]; /* of the model-view matrix */
    union {
        struct {
            float row[3], number; /* of the normal matrix; the draw's mark, id and label */
        } normal[3];
        float last_row[4]; /* a shadow map's matrix has a perspective */
    };
    union {
        float factors[OWN_FACTOR_FLOATS];
        float previous_rows[3]
                           [4]; /* to x, y and w in the previous frame's clip space; or `traced` */
    };
};

static_assert(sizeof(struct instance) == INSTANCE_BYTES, "mesh_buffers.c feeds it to the shader");

static void store_row(float out[restrict 4], const double row[restrict 4])
{
    for (int i = 0; i < 4; i++)
        out[i] = (float)row[i];
}

/* Blended fragments are sorted by their draw's place. The signature wants neighbours far apart. */
static float mark_of(const struct run *run, const struct draw *draw)
{
    double place = (double)(draw - run->plan->given.scene->draws), turns = place * 0.381966;
    return (float)(run->step->meshes->use.purpose == MESHES_FORWARD ? place
                                                                    : turns - (double)(long)turns);
}

static void store_normals(struct instance *instance, const struct run *run,
                          const struct placed_draw *placed)
{
    struct mat4 matrix = mat4_normal_matrix(placed->model_view);
    for (int row = 0; row < 3; row++)
        vec3_store(VEC3_OF(matrix.m[row]), instance->normal[row].row);
    instance->normal[0].number = mark_of(run, placed->draw);
    instance->normal[1].number = placed->draw->id;
    instance->normal[2].number = placed->draw->label;
}

static void store_motion(struct instance *instance, const struct view *previous_view,
                         const struct draw *before)
{
    struct mat4 projection = view_projection(previous_view);
    struct mat4 model_view = mat4_multiply(&previous_view->from_world, &before->matrix);
    struct mat4 model_clip = mat4_multiply(&projection, &model_view);
    for (int row = 0; row < 3; row++)
        store_row(instance->previous_rows[row], model_clip.m[row < 2 ? row : 3]);
}

static void store_instance(struct instance *instance, const struct run *run,
                           const struct mesh_call *call, const struct placed_draw *placed)
{
    enum mesh_purpose purpose = run->step->meshes->use.purpose;
    for (int row = 0; row < 3; row++)
        store_row(instance->rows[row], placed->model_view->m[row]);
    if (purpose == MESHES_SHADOW)
        store_row(instance->last_row, placed->model_view->m[3]);
    else if (purpose != MESHES_DEPTH)
        store_normals(instance, run, placed);
    if (placed->traced)
        for (int row = 0; row < 3; row++)
            store_row(instance->previous_rows[row], placed->traced->m[row]);
    else if (run_draws_motion(run))
        store_motion(instance, &run->step->view->previous, placed->before);
    else
        material_own_factors(instance->factors, placed->draw, call->variant.paint_is_encoded);
}

struct instance_range *instances_upload(const struct run *run, const struct rect *within)
{
    const struct mesh_list *list = run->step->meshes;
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += list->calls[i].batch.count;
    struct instance *instances = memory_resize(NULL, count, sizeof *instances);
    struct instance_range *ranges = memory_resize(NULL, list->count, sizeof *ranges);
    size_t total = count, passed = 0;
    count = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct mesh_call *call = &list->calls[i];
        size_t first = count;
        for (size_t k = 0; k < call->batch.count; k++) {
            const struct placed_draw *placed = call->batch.items[k];
            /* Most batches are short, so this looks on into the next. */
            placed_prefetch(list->calls->batch.items, passed++, total, true);
            if (!within || !rect_is_empty(rect_intersection(placed->rect, *within)))
                store_instance(&instances[count++], run, call, placed);
        }
        ranges[i] = (struct instance_range){run->gl->instances, first, count - first};
    }
    if (count) {
        glBindBuffer(GL_ARRAY_BUFFER, run->gl->instances);
        glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *instances), instances,
                     GL_STREAM_DRAW);
    }
    free(instances);
    return ranges;
}
