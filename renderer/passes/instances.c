#include "renderer/passes/instances.h"

#include "base/memory.h"
#include "renderer/passes/material.h"

#include <assert.h>
#include <stdlib.h>

struct instance {
    float rows[3][4]; /* of the model-view matrix */
    union {
        struct {
            float row[3], number; /* of the normal matrix; the draw's place, id and label */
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

static void store_normals(struct instance *instance, const struct run *run,
                          const struct placed_draw *placed)
{
    struct mat4 matrix = mat4_normal_matrix(placed->model_view);
    for (int row = 0; row < 3; row++)
        vec3_store(VEC3_OF(matrix.m[row]), instance->normal[row].row);
    instance->normal[0].number = (float)(placed->draw - run->plan->given.scene->draws);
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

struct filling {
    const struct run *run;
    const struct mesh_call **calls;
    const struct placed_draw **placed;
    struct instance *instances;
};

static void store_instances(void *context, size_t first, size_t end)
{
    const struct filling *filling = context;
    for (size_t i = first; i < end; i++) {
        placed_prefetch(filling->placed, i, end, true);
        store_instance(&filling->instances[i], filling->run, filling->calls[i], filling->placed[i]);
    }
}

/* Mapping spares a crowd one copy, but costs a few instances more than that. */
static void fill_buffer(struct filling *filling, size_t count)
{
    enum { FEWEST_MAPPED = 2048 };
    struct task_pool *pool = filling->run->plan->given.pool;
    GLsizeiptr bytes = (GLsizeiptr)(count * sizeof(struct instance));
    glBindBuffer(GL_ARRAY_BUFFER, filling->run->gl->instances);
    if (count < FEWEST_MAPPED) {
        filling->instances = memory_resize(NULL, count, sizeof(struct instance));
        store_instances(filling, 0, count);
        glBufferData(GL_ARRAY_BUFFER, bytes, filling->instances, GL_STREAM_DRAW);
        free(filling->instances);
        return;
    }
    glBufferData(GL_ARRAY_BUFFER, bytes, NULL, GL_STREAM_DRAW);
    filling->instances = glMapBufferRange(GL_ARRAY_BUFFER, 0, bytes,
                                          GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    if (!filling->instances) /* gl_check reports why */
        return;
    tasks_run_spans(pool, store_instances, filling, count);
    glUnmapBuffer(GL_ARRAY_BUFFER);
}

struct instance_range *instances_upload(const struct run *run, const struct rect *within)
{
    const struct mesh_list *list = run->step->meshes;
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += list->calls[i].batch.count;
    struct filling filling = {run, memory_resize(NULL, count, sizeof(void *)),
                              memory_resize(NULL, count, sizeof(void *)), NULL};
    struct instance_range *ranges = memory_resize(NULL, list->count, sizeof *ranges);
    count = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct mesh_call *call = &list->calls[i];
        size_t first = count;
        for (size_t k = 0; k < call->batch.count; k++) {
            const struct placed_draw *placed = call->batch.items[k];
            if (within && rect_is_empty(rect_intersection(placed->rect, *within)))
                continue;
            filling.calls[count] = call;
            filling.placed[count++] = placed;
        }
        ranges[i] = (struct instance_range){run->gl->instances, first, count - first};
    }
    if (count)
        fill_buffer(&filling, count);
    free(filling.placed);
    free(filling.calls);
    return ranges;
}
