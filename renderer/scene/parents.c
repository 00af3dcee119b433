#include "renderer/scene/parents.h"

#include "base/memory.h"
#include "renderer/scene/model_names.h"

#include <stdlib.h>
#include <string.h>

size_t *parents_first(const struct job_object *objects, size_t count)
{
    size_t *order = memory_resize(NULL, count, sizeof *order), end = 0;
    bool *listed = memory_zeroed(count, sizeof *listed);
    for (size_t i = 0; i < count; i++) {
        size_t start = end;
        for (size_t at = i; !listed[at]; at = objects[at].parent ? objects[at].parent->place : at) {
            listed[at] = true;
            order[end++] = at;
        }
        for (size_t last = end; start + 1 < last; start++, last--) {
            size_t child = order[start];
            order[start] = order[last - 1];
            order[last - 1] = child;
        }
    }
    free(listed);
    return order;
}

size_t *with_descendants(const struct job_object *objects, size_t object_count,
                         const size_t *places, size_t *count)
{
    bool *taken = memory_zeroed(object_count, sizeof *taken);
    for (size_t i = 0; i < *count; i++)
        taken[places[i]] = true;
    size_t *order = parents_first(objects, object_count);
    *count = 0;
    for (size_t i = 0; i < object_count; i++) {
        size_t place = order[i];
        taken[place] |= objects[place].parent && taken[objects[place].parent->place];
        if (taken[place])
            order[(*count)++] = place;
    }
    free(taken);
    return order;
}

bool scene_parent_matrix(const struct scene *scene, const struct job_parent *parent,
                         struct mat4 *matrix, struct error *err)
{
    const struct object_frame *frame = &scene->frames[parent->place];
    *matrix = frame->placement;
    if (!parent->node)
        return true;
    if (!frame->file) {
        error_set(err, ERROR_INVALID_JOB, "\"%s\" is not a model, so it has no node \"%s\"",
                  parent->object, parent->node);
        error_set_path(err, "%s", parent->path);
        return false;
    }
    if (!frame->model) /* it waits for files, and this scene only asks for them */
        return true;
    for (size_t i = 0; i < frame->model->node_count; i++) {
        if (strcmp(frame->model->nodes[i].name, parent->node) == 0) {
            *matrix = mat4_multiply(&frame->model_to_world, &frame->node_matrices[i]);
            return true;
        }
    }
    return model_refuse_node(frame->model, frame->file, parent->node, parent->path, err);
}
